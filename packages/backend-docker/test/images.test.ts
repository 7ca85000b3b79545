import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { labAvailable, startLab } from "@podferry/lab";
import { eventually } from "@podferry/testkit";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { containersOfPod, createPod, dockerCommand, openNode, outputOf, sh, UNTIL_STOPPED } from "./harness.ts";

const PRIVATE_REGISTRY = "127.0.0.1:24501";

async function startPrivateRegistry(dir) {
  const hash = execFileSync("perl", ["-e", "print crypt 'secret', '$2b$04$abcdefghijklmnopqrstuu'"]);
  await writeFile(join(dir, "htpasswd"), `user:${hash}\n`);
  const config = {
    version: "0.1",
    http: { addr: PRIVATE_REGISTRY },
    storage: { inmemory: {} },
    auth: { htpasswd: { realm: "test", path: join(dir, "htpasswd") } },
  };
  await writeFile(join(dir, "registry.yml"), JSON.stringify(config));
  const registry = spawn("docker-registry", ["serve", join(dir, "registry.yml")], { stdio: "ignore" });
  await eventually(async () => expect((await fetch(`http://${PRIVATE_REGISTRY}/v2/`)).status).toBe(401));
  return registry;
}

const dockerConfig = (password) =>
  JSON.stringify({ auths: { [PRIVATE_REGISTRY]: { auth: btoa(`user:${password}`) } } });

describe.runIf(labAvailable("Docker images", "docker", "images")).concurrent("Docker images", () => {
  const run = randomUUID().slice(0, 8);
  const names = new Set();
  let host, docker, publicRegistry, node, dir, registry, rootfs;

  beforeAll(async () => {
    host = (await startLab("docker"))("DOCKER_HOST");
    const images = await startLab("images");
    [publicRegistry, rootfs] = [images("LAB_REGISTRY"), `${images("LAB_BUSYBOX_DIR")}.tar`];
    dir = await mkdtemp(join(tmpdir(), "podferry-registry-"));
    await writeFile(join(dir, "config.json"), dockerConfig("secret"));
    docker = (...args) => dockerCommand(host)("--config", dir, ...args);
    registry = await startPrivateRegistry(dir);
    node = await openNode({ host }, { images: { rewrite: [{ from: "mirrored.invalid/", to: `${publicRegistry}/` }] } });
  });
  afterAll(async () => {
    registry?.kill();
    await node?.close();
    await docker("rmi", ...names).catch(() => {});
    await rm(dir, { recursive: true });
  });

  async function build(name, ...changes) {
    names.add(name);
    return docker("import", ...changes.flatMap((change) => ["--change", change]), rootfs, name);
  }

  /** Leaves the image in the registry only, and returns its digest. */
  async function publish(name, word) {
    await build(name, `CMD ["echo", "${word}"]`);
    const [digest] = /sha256:\w{64}/.exec(await docker("push", name));
    await docker("rmi", name);
    return digest;
  }

  const using = (image, more) => ({ containers: [{ name: "main", image, ...more }] });
  const waitingFor = (reason, message) => ({
    phase: "Pending",
    containerStatuses: [{ state: { waiting: { reason, message: expect.stringContaining(message) } } }],
  });

  test.for([
    [undefined, 37],
    ["SIGUSR1", 10],
    ["SIGRTMAX-14", 50],
  ])("with STOPSIGNAL SIGRTMIN+3 and lifecycle.stopSignal %s, the stop is signal %i", async ([stopSignal, number]) => {
    const image = `signal-${number}-${run}:1`;
    // Of the ways to make an image without a builder, only a commit keeps a stop signal.
    const model = await docker("create", "--stop-signal", "SIGRTMIN+3", "busybox:1.36");
    names.add(image);
    await docker("commit", model, image).finally(() => docker("rm", model));
    const script = 'for n in 10 15 37 50; do trap "exit $n" $n; done; echo up; sleep 600 & wait';
    const containers = [sh(script, { image, lifecycle: { stopSignal } })];
    const pod = await (await createPod(node, { os: { name: "linux" }, containers })).prints("up");
    await node.provider.delete(pod.uid, { gracePeriodSeconds: 60 });
    expect((await pod.ended()).containerStatuses[0].state.terminated.exitCode).toBe(number);
    expect(pod.events().filter(({ reason }) => reason === "UnsupportedField")).toEqual([]);
  });

  test("neither an image's variables nor a pod's select a GPU, in the sandbox either", async ({ onTestFinished }) => {
    const image = `cuda-${run}:1`;
    await build(image, "ENV NVIDIA_VISIBLE_DEVICES=all AMD_VISIBLE_DEVICES=all DOCKER_RESOURCE_GPU=0");
    const own = await openNode({ host, sandboxImage: image });
    onTestFinished(() => own.close());
    const env = ["NVIDIA_VISIBLE_DEVICES", "DOCKER_RESOURCE_OTHER"].map((name) => ({ name, value: "0" }));
    const containers = [sh(UNTIL_STOPPED, { image }), sh(UNTIL_STOPPED, { name: "asks", env })];
    const pod = await (await createPod(own, { containers })).reaches({ phase: "Running" });
    const selections = async (id) =>
      (await docker("exec", id, "cat", "/proc/1/environ"))
        .split("\0")
        .filter((entry) => /VISIBLE|RESOURCE/.test(entry));
    expect(await Promise.all((await containersOfPod(host, pod.uid)).map(selections))).toEqual(
      Array(3).fill(["NVIDIA_VISIBLE_DEVICES=void"]),
    );
    const warned = pod
      .events()
      .flatMap(({ reason, message }) => (reason === "UnsupportedField" ? message.split(":")[0] : []));
    expect(warned).toEqual(["spec.containers[1].env[0]", "spec.containers[1].env[1]"]);
  });

  test("the image's entrypoint, cmd, env, user and directory lie beneath the pod's", async () => {
    const image = `configured-${run}:1`;
    const show = "echo $A $B $(id -u):$(id -g) $PWD $HOME";
    await build(
      image,
      `ENTRYPOINT ["sh", "-c", "${show} $0"]`,
      'CMD ["cmd"]',
      "ENV A=image B=image",
      "USER nobody",
      "WORKDIR /var",
    );
    const cases = {
      "image image 65534:65534 /var /home cmd": {},
      "image pod 65534:5 /new /home args": {
        args: ["args"],
        env: [{ name: "B", value: "pod" }],
        workingDir: "/new",
        securityContext: { runAsGroup: 5 },
      },
      "image image 7:0 /var / sh": { command: ["sh", "-c", `${show} $0`], securityContext: { runAsUser: 7 } },
      "command args": { command: ["echo", "command"], args: ["args"] },
    };
    const pod = await createPod(node, {
      containers: Object.values(cases).map((more, index) => ({ name: `c${index}`, image, ...more })),
    });
    const { containerStatuses } = await pod.ended();
    const outputs = await Promise.all(containerStatuses.map(({ name }) => pod.logs({ container: name })));
    expect(outputs.map((output) => output.trim())).toEqual(Object.keys(cases));
  });

  test("an image's unknown user is a CreateContainerError, and no run", async () => {
    const image = `stranger-${run}:1`;
    await build(image, "USER stranger");
    const pod = await createPod(node, { containers: [sh("true", { image })] });
    await pod.reaches(waitingFor("CreateContainerError", "stranger"));
    await node.provider.delete(pod.uid);
  });

  test("many pods share one pull of a rewritten name, and show its digest", async () => {
    const repository = `${publicRegistry}/shared-${run}`;
    const digest = await publish(`${repository}:1`, "hello");
    // The daemon keeps too few past events to be asked afterwards.
    const filters = ["--filter", "event=pull", "--filter", `image=${repository}:1`];
    const events = spawn("docker", ["--host", host, "events", "--since", "1m", ...filters]);
    const pulls = text(events.stdout);
    const pods = await Promise.all([1, 2, 3].map(() => createPod(node, using(`mirrored.invalid/shared-${run}:1`))));
    for (const pod of pods) {
      expect(await pod.ended()).toMatchObject({
        phase: "Succeeded",
        containerStatuses: [{ imageID: `${repository}@${digest}` }],
      });
    }
    events.kill();
    expect((await pulls).match(/image pull/g)).toHaveLength(1);
    expect(await outputOf(node, using(`${repository}@${digest}`))).toBe("hello\n");
  });

  test("Always sees a moved tag, and IfNotPresent does not", async () => {
    const image = `${publicRegistry}/moved-${run}:1`;
    await publish(image, "new");
    await build(image, 'CMD ["echo", "old"]');
    expect(await outputOf(node, using(image, { imagePullPolicy: "IfNotPresent" }))).toBe("old\n");
    expect(await outputOf(node, using(image, { imagePullPolicy: "Always" }))).toBe("new\n");
  });

  test("a private image needs the right pull secret, even once it is cached", async () => {
    const image = `${PRIVATE_REGISTRY}/private-${run}:1`;
    await publish(image, "private");
    const spec = { ...using(image, { imagePullPolicy: "Always" }), imagePullSecrets: [{ name: "login" }] };
    const login = (password) => ({
      secrets: [
        {
          metadata: { name: "login", namespace: "default" },
          type: "kubernetes.io/dockerconfigjson",
          data: { ".dockerconfigjson": btoa(dockerConfig(password)) },
        },
      ],
    });
    const denied = await createPod(node, spec, login("wrong"));
    await eventually(() =>
      expect(denied.history()).toContainEqual(
        expect.objectContaining({
          containerStatuses: [
            expect.objectContaining({
              state: { waiting: { reason: "ErrImagePull", message: expect.stringContaining("unauthorized") } },
            }),
          ],
        }),
      ),
    );
    expect(await outputOf(node, spec, login("secret"))).toBe("private\n");
    expect(denied.status().phase).toBe("Pending");

    const cached = (name) => ({ ...spec, ...using(name, { imagePullPolicy: "Never" }) });
    expect(await outputOf(node, cached(image), login("secret"))).toBe("private\n");
    const id = await docker("inspect", "--format", "{{.Id}}", image);
    for (const name of [image, id.slice("sha256:".length, 20)]) {
      await (await createPod(node, cached(name), login("wrong"))).reaches(waitingFor("ErrImageNeverPull", name));
    }
    await node.provider.delete(denied.uid);
  });

  test("a failed pull backs off, and succeeds once the image is there", async () => {
    const image = `${publicRegistry}/late-${run}:1`;
    const pod = await createPod(node, using(image, { imagePullPolicy: "Always" }));
    const reasons = () => pod.history().map((status) => status.containerStatuses[0].state.waiting?.reason);
    await eventually(() => expect(reasons().join()).toContain("ErrImagePull,ImagePullBackOff"));
    await build(image, 'CMD ["true"]');
    await docker("push", image);
    expect((await pod.ended()).phase).toBe("Succeeded");
  });

  test.each([
    ["ErrImageNeverPull", "absent:1", "is not present with pull policy of Never"],
    ["InvalidImageName", "Not:A:Name", "Failed to apply default image tag"],
  ])("%s", async (reason, image, message) => {
    await (await createPod(node, using(image, { imagePullPolicy: "Never" }))).reaches(waitingFor(reason, message));
  });

  test("the sandbox image is pulled on first need, and a failure names the setting", async () => {
    const sandboxImage = `${publicRegistry}/sandbox-${run}:1`;
    const other = await openNode({ host, sandboxImage });
    try {
      const pod = await createPod(other, { containers: [sh("true")] });
      await eventually(() =>
        expect(
          pod
            .events()
            .map(({ message }) => message)
            .join(),
        ).toContain("backend.sandboxImage"),
      );
      names.add(sandboxImage);
      const copy = ["copy", "--dest-tls-verify=false", `tarball:${rootfs}`, `docker://${sandboxImage}`];
      execFileSync("skopeo", copy, { stdio: "ignore" });
      expect((await pod.ended()).phase).toBe("Succeeded");
    } finally {
      await other.close();
    }
  });
});
