import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  directory,
  file,
  guardedRegistry,
  gzipLayer,
  hardLink,
  labAvailable,
  pushImage,
  sha256,
  startLab,
  symlink,
  tarOf,
  whiteout,
} from "@podferry/lab";
import { outputOf } from "@podferry/launcher";
import { removeTree } from "@podferry/system/files";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { DEFAULT_CACHE_LIMITS, ImageCache, readImage, squashfsPath, squashLayers, unpackImage } from "../src/index.ts";
import { listLayer } from "../src/layers/read-layer.ts";

const { signal } = new AbortController();
const CREDENTIAL = { username: "robot", password: "pa$$: wörd" };
const unpacker = {
  owners: "real",
  mapName: "test",
  remove: removeTree,
  run: ([tar, ...args], input) => outputOf(spawn(tar, args), input),
};

describe.runIf(labAvailable("the image cache", "images")).concurrent("the image cache", () => {
  let lab;
  let registry;
  beforeAll(async () => {
    lab = await startLab("images");
    registry = lab("LAB_REGISTRY");
  });

  function open({ onTestFinished }, { limits, ...settings } = {}) {
    const parent = mkdtempSync(join(tmpdir(), "podferry-cache-"));
    onTestFinished(() => removeTree(parent));
    const dir = join(parent, "cache");
    const all = {
      dir,
      architecture: "amd64",
      insecureRegistries: [],
      limits: { ...DEFAULT_CACHE_LIMITS, ...limits },
      ...settings,
    };
    const cache = new ImageCache(all, { remove: removeTree, prepare: async () => {} });
    const pull = (name, credential) => cache.pull(name, credential, signal);
    const files = (suffix) => readdirSync(dir).filter((name) => name.endsWith(suffix));
    const unpack = async (name) =>
      unpackImage(await readImage((await pull(name)).path), join(parent, randomUUID()), unpacker);
    return { cache, dir, parent, pull, files, unpack };
  }

  const push = async (...layers) => (await pushImage(registry, `cache-${randomUUID()}:1`, { layers })).name;

  async function guard(context, scheme) {
    const guarded = await guardedRegistry(registry, CREDENTIAL, scheme);
    context.onTestFinished(guarded.close);
    return { ...guarded, nameOf: (name) => name.replace(registry, guarded.host) };
  }

  async function listen({ onTestFinished }, handler) {
    const server = createServer(handler);
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    return `127.0.0.1:${server.address().port}`;
  }

  /** A registry of the test's own that serves one image, whatever it is asked for. */
  async function serve(context, layer, blob) {
    const config = Buffer.from('{"rootfs":{}}');
    const manifest = JSON.stringify({ config: { digest: sha256(config), size: config.length }, layers: [layer] });
    const answer = (url) => (url.includes("manifests") ? manifest : url.endsWith(sha256(config)) ? config : blob);
    return `${await listen(context, ({ url }, reply) => reply.end(answer(url)))}/any:1`;
  }

  test.for(["Bearer", "Basic"])(
    "behind %s, an image serves only the credential that pulled it",
    async (scheme, context) => {
      const [{ cache, pull, files }, guarded] = [open(context), await guard(context, scheme)];
      const name = guarded.nameOf(await push([file("secret", randomUUID())]));
      await expect(pull(name)).rejects.toThrow("authentication required");
      const found = await pull(name, CREDENTIAL);
      const wrong = { ...CREDENTIAL, password: "guess" };
      expect(await cache.inspect(`docker://${name}`, [wrong, CREDENTIAL])).toEqual(found);
      for (const other of [name, found.info.id]) {
        expect(await cache.inspect(other, [wrong])).toBeUndefined();
        await expect(cache.pull(other, wrong, signal)).rejects.toThrow("authentication required");
      }
      const [layer] = files(".layer");
      const thief = await serve(context, { digest: `sha256:${layer.slice(0, 64)}`, size: 1000 }, "not it");
      await expect(pull(thief)).rejects.toThrow("does not match its digest");
    },
  );

  test("a redirect is followed, without the credential", async (context) => {
    const seen = new Set();
    const redirectTo = (host, reply, url) => reply.writeHead(307, { location: `http://${host}${url}` }).end();
    const storage = await listen(
      context,
      ({ url, headers }, reply) => seen.add(headers.authorization) && redirectTo(registry, reply, url),
    );
    const front = await listen(context, ({ url, headers }, reply) =>
      headers.authorization
        ? redirectTo(storage, reply, url)
        : reply.writeHead(401, { "www-authenticate": "Basic" }).end(),
    );
    await open(context).pull((await push([file("a")])).replace(registry, front), CREDENTIAL);
    expect([...seen]).toEqual([undefined]);
  });

  test("a layer is downloaded and kept once for all images, and a moved tag is followed", async (context) => {
    const [{ pull, files }, guarded] = [open(context), await guard(context)];
    const base = [file("base", randomUUID())];
    const name = await push(base, [file("a")]);
    const first = await pull(guarded.nameOf(name), CREDENTIAL);
    expect([await pull(guarded.nameOf(name), CREDENTIAL), guarded.downloads.length]).toEqual([first, 3]);
    const { digest } = await pushImage(registry, name.slice(registry.length + 1), { layers: [base, [file("b")]] });
    expect((await pull(guarded.nameOf(name), CREDENTIAL)).info.id).toContain(digest);
    expect([guarded.downloads.length, files(".layer").length]).toEqual([5, 3]);
  });

  test("a file that a purge took is pulled again", async (context) => {
    const { cache, dir, pull, files } = open(context);
    const name = await push([file("a", "text")]);
    const found = await pull(name);
    rmSync(join(dir, files(".layer")[0]));
    expect([await cache.inspect(name, []), await cache.hold(found.path, dir)]).toEqual([undefined, false]);
    expect([await pull(name), await cache.inspect(name, [])]).toEqual([found, found]);
  });

  test("pruning takes an old image with its layers, but not while its holder exists", async (context) => {
    const { cache, parent, pull, files } = open(context, { limits: { maxUnusedMs: 60_000 } });
    const [old, fresh] = await Promise.all([push([file("old")]), push([file("fresh")])]);
    const [{ path }, holder] = [await pull(old), join(parent, "pod")];
    writeFileSync(holder, "");
    expect(await cache.hold(path, holder)).toBe(true);
    utimesSync(path, 0, 0);
    await pull(fresh);
    expect(files(".layer")).toHaveLength(2);
    rmSync(holder);
    await pull(fresh);
    expect([files(".layer").length, await cache.inspect(old, [])]).toEqual([1, undefined]);
  });

  test("a hostile layer writes nothing outside its root", async (context) => {
    const { parent, unpack } = open(context);
    writeFileSync(join(parent, "victim"), "safe");
    const hostile = [
      file("../../victim", "hit"),
      file(`${parent}/victim`, "hit"),
      symlink("out", parent),
      file("out/victim", "hit"),
      symlink("swap", `${parent}/victim`),
      file("swap", "hit"),
      { name: "null", type: "character-device", devmajor: 1, devminor: 3 },
    ];
    const root = await unpack(await push(hostile, [whiteout("out/victim"), file("out/other", "hit")]));
    expect(readFileSync(join(parent, "victim"), "utf8")).toBe("safe");
    expect([join(parent, "other"), join(root, "null")].filter(existsSync)).toEqual([]);
    await expect(unpack(await push([hardLink("link", `${parent}/victim`)]))).rejects.toThrow(
      "no file of its own layer",
    );
  });

  test("a layer that expands past the limit is refused by name, and leaves nothing", async (context) => {
    const { dir, pull } = open(context, { limits: { maxLayerBytes: 2 ** 20 } });
    const padded = gzipLayer(Buffer.concat([await tarOf([file("small")]), Buffer.alloc(2 ** 24)]));
    for (const layer of [[file("big", Buffer.alloc(2 ** 21))], padded])
      await expect(pull(await push(layer))).rejects.toThrow("backend.imageCache.maxLayerGiB");
    expect(readdirSync(dir).filter((name) => !["holds", "pruners"].includes(name))).toEqual([]);
  });

  test("gzip, zstd and plain layers give the same files, unpacked or squashed", async (context) => {
    const { parent, pull, unpack } = open(context);
    const long = `é ${"n".repeat(200)}/漢\n`;
    const tar = await tarOf([
      ...[
        file("twice", "first"),
        file("twice", "second", { mode: 0o4750, uid: 5, gid: 6 }),
        hardLink("again", "twice"),
      ],
      ...[file(long, "x".repeat(3_000_000)), file("sealed", "s", { mode: 0 })],
      ...[directory("closed", { mode: 0o500, uid: 70_000 }), symlink("closed/link", `/${long}`)],
    ]);
    const script =
      "find . -mindepth 1 -printf '%p %y %m %U:%G %l\\n' -type f -printf 'size %n %s\\n' | LC_ALL=C sort; cat twice";
    const describeTree = (root) => String(execFileSync("sh", ["-c", script], { cwd: root }));
    const packed = [tar, gzipLayer(tar).blob, execFileSync("zstd", { input: tar })];
    const names = await Promise.all(packed.map((blob) => push({ blob, diffId: sha256(tar) })));
    const [expected, ...others] = (await Promise.all(names.map(unpack))).map(describeTree);
    expect(expected).toMatch(/again f 4750 5:6.*closed d 500 65534:0.*sealed f 0 .*size 2 6\n.*second$/s);
    const image = await readImage((await pull(names[0])).path);
    // Debian 12's makes nothing of this layer, since it would get the long link wrong. Apptainer's is newer.
    for (const mksquashfs of ["mksquashfs", join(lab("LAB_APPTAINER"), "../mksquashfs")])
      await squashLayers(image, mksquashfs, "real", signal);
    execFileSync("unsquashfs", ["-dest", join(parent, "unsquashed"), squashfsPath(image, image.layers[0], "real")]);
    expect([...others, describeTree(join(parent, "unsquashed"))]).toEqual([expected, expected, expected]);
  });

  test("a damaged layer is listed or refused, and never hangs", async (context) => {
    const path = join(open(context).parent, "layer");
    const tar = await tarOf([directory("d"), file(`d/${"n".repeat(120)}`, "text"), symlink("l", "d")]);
    const forms = fc.constantFrom(tar, Buffer.from(gzipLayer(tar).blob), execFileSync("zstd", { input: tar }));
    const outcomes = new Set();
    const property = fc.asyncProperty(forms, fc.nat(), fc.nat(255), fc.boolean(), async (form, place, byte, cuts) => {
      const [bytes, at] = [Buffer.from(form), place % form.length];
      bytes[at] = byte;
      writeFileSync(path, cuts ? bytes.subarray(0, at) : bytes);
      outcomes.add(
        await listLayer(path, 2 ** 20).then(
          () => "listed",
          (error) => (error.message ? "refused" : "silent"),
        ),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 400 });
    expect([...outcomes].sort()).toEqual(["listed", "refused"]);
  });

  test("plain HTTP needs the key, unless the registry is on loopback", async (context) => {
    // The kernel takes this address for 127.0.0.1, but it does not read as loopback.
    const name = (await push([file("a")])).replace("127.0.0.1", "[::ffff:7f00:1]");
    await expect(open(context).pull(name)).rejects.toThrow("add it to backend.apptainer.insecureRegistries");
    expect((await open(context, { insecureRegistries: [name.split("/")[0]] }).pull(name)).info.id).toContain(
      "@sha256:",
    );
  });
});
