import {
  existsSync,
  fstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { podOf, scratchDir } from "@podferry/testkit";
import { expect, onTestFinished, test } from "vitest";
import { DEFAULT_SETTINGS } from "../../contracts/settings.ts";
import { writeVolume } from "./atomic-writer.ts";
import { OpenPaths } from "./open-paths.ts";
import { PodVolumes } from "./pod-volumes.ts";

const file = (path, text, mode = 0o644) => ({ path, data: Buffer.from(text), mode });

test("an update swaps all files at once, and an unchanged volume is left alone", async () => {
  const dir = scratchDir();
  await writeVolume(dir, [file("a/b", "1", 0o666), file("old", "1")]);
  const first = readlinkSync(join(dir, "..data"));
  expect(statSync(join(dir, "a/b")).mode & 0o777).toBe(0o666);
  await writeVolume(dir, [file("a/b", "1", 0o666), file("old", "1")]);
  expect(readlinkSync(join(dir, "..data"))).toBe(first);
  await writeVolume(dir, [file("a/b", "2"), file("new", "2")]);
  expect(readdirSync(dir).sort()).toEqual([readlinkSync(join(dir, "..data")), "..data", "a", "new"]);
  expect([readlinkSync(join(dir, "a")), readFileSync(join(dir, "a/b"), "utf8")]).toEqual(["..data/a", "2"]);
});

function openPaths() {
  const paths = new OpenPaths();
  onTestFinished(() => paths.close());
  return paths;
}

/** A pod whose container `app` mounts the one volume. `others` mount all of it. */
function rigOf(volume, { subPath, others = {}, allowedHostPaths = [], claims = {} } = {}) {
  const places = { disk: join(scratchDir(), "volumes"), memory: `/dev/shm/podferry-test-${crypto.randomUUID()}` };
  const settings = { ...DEFAULT_SETTINGS, security: { allowedHostPaths }, volumes: { claims } };
  const volumes = new PodVolumes(places, { capabilities: { supports: ["volumeMounts", "memoryVolumes"] } }, settings);
  onTestFinished(() => volumes.remove());
  const app = { name: "app", volumeMounts: [{ name: "v", mountPath: "/v", subPath }] };
  const other = (more) => (more ? [{ name: "other", volumeMounts: [{ name: "v", mountPath: "/v" }], ...more }] : []);
  const pod = podOf({
    containers: [app, ...other(others.app)],
    initContainers: other(others.init),
    volumes: [{ name: "v", ...volume }],
  });
  const objects = {
    secrets: [{ metadata: { name: "s" }, data: { key: btoa("hush") } }],
    configMaps: [{ metadata: { name: "c" } }],
    tokens: [{ volume: "v", path: "key", token: "hush" }],
  };
  async function mount() {
    await volumes.sync({ pod, ...objects });
    return (await volumes.mountsOf(pod, app, new Map(), openPaths()))[0];
  }
  return { places, volumes, mount };
}

test("a subPath is made if missing, and cannot follow a link out of its volume", async () => {
  const [dir, outside, paths] = [realpathSync(scratchDir()), scratchDir(), openPaths()];
  symlinkSync(outside, join(dir, "link"));
  const volume = await paths.open(dir);
  expect((await paths.subPath(volume, "a/./b")).path).toBe(join(dir, "a/b"));
  await expect(paths.subPath(volume, "link/new")).rejects.toThrow("leads out of its volume");
  expect(readdirSync(outside)).toEqual([]);
});

test.runIf(process.platform === "linux")(
  "a directory that is swapped for a link midway gets nothing made outside",
  async () => {
    const [dir, outside, paths] = [realpathSync(scratchDir()), scratchDir(), openPaths()];
    const reached = await paths.subPath(await paths.open(dir), "a");
    renameSync(join(dir, "a"), join(dir, "moved"));
    symlinkSync(outside, join(dir, "a"));
    await expect(paths.subPath(reached, "new")).rejects.toThrow("leads out of its volume");
    expect(readdirSync(outside)).toEqual([]);
  },
);

test("a host path or claim is checked after its links are followed, and before it is created", async () => {
  const [allowed, outside] = [scratchDir(), scratchDir()];
  const link = join(allowed, "link");
  symlinkSync(outside, link);
  mkdirSync(join(allowed, "dir"));
  const mount = (path, type) => rigOf({ hostPath: { path, type } }, { allowedHostPaths: [allowed, link] }).mount();
  await expect(mount(join(link, "new"), "DirectoryOrCreate")).rejects.toThrow("outside security.allowedHostPaths");
  await expect(mount(join(allowed, "dir"), "File")).rejects.toThrow("is not a file");
  expect(statSync((await mount(join(allowed, "dir/new"), "FileOrCreate")).source).isFile()).toBe(true);
  const claims = { "ns/all": allowed, "ns/c": link };
  await expect(rigOf({ persistentVolumeClaim: { claimName: "c" } }, { claims }).mount()).rejects.toThrow("leads out");
  expect(readdirSync(outside)).toEqual([]);
});

test.runIf(process.platform === "linux")(
  "a mount is pinned exactly where a running container could swap it",
  async () => {
    const dir = scratchDir();
    const settings = { allowedHostPaths: [dir], claims: { "ns/c": dir } };
    const [subPath, field] = ["sub", "spec.containers[0].volumeMounts[0].subPath"];
    for (const [volume, options, expected] of [
      [{ emptyDir: {} }, { subPath, others: { app: {} } }, field],
      [{ emptyDir: {} }, { subPath, others: { init: { restartPolicy: "Always" } } }, field],
      [{ emptyDir: {} }, { subPath, others: { init: {} } }],
      [{ emptyDir: {} }, { others: { app: {} } }],
      [{ secret: { secretName: "s" } }, { subPath: "key", others: { app: {} } }],
      [{ persistentVolumeClaim: { claimName: "c" } }, { subPath }, field],
      [{ persistentVolumeClaim: { claimName: "c" } }, {}],
      [{ hostPath: { path: join(dir, "below") } }, {}, "spec.volumes[0]"],
      [{ hostPath: { path: dir } }, {}],
    ]) {
      const { source, pin } = await rigOf(volume, { ...settings, ...options }).mount();
      expect(pin?.field, JSON.stringify([volume, options])).toBe(expected);
      if (pin) expect(pin.identity).toBe(`${statSync(source).dev}:${fstatSync(pin.fd).ino}`);
    }
  },
);

test.runIf(existsSync("/dev/shm"))(
  "secrets and tokens are in memory, unless a running pod has them on disk",
  async () => {
    const secret = { secret: { secretName: "s" } };
    for (const [volume, place, wasOnDisk] of [
      [secret, "memory"],
      [{ projected: { sources: [{ serviceAccountToken: { path: "key" } }] } }, "memory"],
      [secret, "disk", true],
    ]) {
      const { places, volumes, mount } = rigOf(volume);
      if (wasOnDisk) mkdirSync(join(places.disk, "v"), { recursive: true });
      expect((await mount()).source).toBe(realpathSync(join(places[place], "v")));
      expect(readFileSync(join(places[place], "v/key"), "utf8")).toBe("hush");
      expect(Object.values(places).filter(existsSync)).toEqual([places[place]]);
      await volumes.remove();
      expect(Object.values(places).filter(existsSync)).toEqual([]);
    }
  },
);
