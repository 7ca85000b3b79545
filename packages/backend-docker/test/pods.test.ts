import { mkdtemp, readFile, rename, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DEFAULT_SETTINGS } from "@podferry/core";
import { labAvailable, runLab, startLab } from "@podferry/lab";
import { eventually } from "@podferry/testkit";
import { TestProvider } from "@podferry/testkit/test-provider";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { dockerBackend } from "../src/index.ts";
import { containersOfPod, createPod, dockerCommand, openNode, outputOf, sh, UNTIL_STOPPED } from "./harness.ts";

describe.runIf(labAvailable("pods on Docker", "docker")).concurrent("pods on Docker", () => {
  let host, node, permissive, hostDir;
  beforeAll(async () => {
    host = (await startLab("docker"))("DOCKER_HOST");
    hostDir = await mkdtemp(join(tmpdir(), "podferry-host-"));
    const allowed = { allowPrivileged: true, allowHostNamespaces: true, allowedHostPaths: [hostDir] };
    node = await openNode({ host });
    permissive = await openNode({ host }, { security: { ...DEFAULT_SETTINGS.security, ...allowed } });
  });
  afterAll(() => Promise.all([node?.close(), permissive?.close(), rm(hostDir, { recursive: true })]));

  const namespaces = (...kinds) => kinds.map((kind) => `readlink /proc/self/ns/${kind}`).join("; ");

  test("containers share localhost, IPC and the host name, but not processes", async () => {
    const pod = await createPod(node, {
      hostname: "shared",
      hostAliases: [{ ip: "10.1.2.3", hostnames: ["one.test", "two.test"] }],
      initContainers: [
        sh(
          `${namespaces("ipc", "pid")}; hostname >/dev/shm/index.html; httpd -p 127.0.0.1:80 -h /dev/shm; ${UNTIL_STOPPED}`,
          {
            name: "server",
            restartPolicy: "Always",
            startupProbe: {
              exec: { command: ["wget", "-qO-", "127.0.0.1"] },
              periodSeconds: 1,
              timeoutSeconds: 20,
              failureThreshold: 60,
            },
          },
        ),
      ],
      containers: [
        sh(`${namespaces("ipc", "pid")}; echo $$$$; wget -qO- 127.0.0.1; cat /dev/shm/*; hostname -i; cat /etc/hosts`),
      ],
    });
    const { podIP } = await pod.ended();
    const [ipc, pid] = (await pod.logs({ container: "server" })).split("\n");
    const lines = (await pod.logs()).split("\n");
    expect(lines.slice(0, 6)).toEqual([ipc, expect.toSatisfy((own) => own !== pid), "1", "shared", "shared", podIP]);
    expect(lines).toEqual(expect.arrayContaining(["10.1.2.3\tone.test", "10.1.2.3\ttwo.test"]));
  });

  test("under shareProcessNamespace containers see each other, and orphans are reaped", async () => {
    const orphan = "pid=$(sh -c 'sleep 0.1 >/dev/null & echo $!'); while [ -d /proc/$pid ]; do sleep 0.1; done";
    const containers = [
      sh("exec tail -f /dev/null", { name: "other" }),
      sh(`until killall tail 2>/dev/null; do sleep 0.1; done; ${orphan}`),
    ];
    const { containerStatuses } = await (await createPod(node, { shareProcessNamespace: true, containers })).ended();
    expect(containerStatuses.map(({ state }) => state.terminated.exitCode)).toEqual([0, 143]);
  });

  test("dnsConfig replaces the resolver's settings under dnsPolicy None, and otherwise adds to them", async () => {
    const dnsConfig = { searches: ["a.test"], options: [{ name: "ndots", value: "2" }] };
    const containers = [sh("cat /etc/resolv.conf")];
    const [replaced, merged] = await Promise.all([
      outputOf(node, { dnsPolicy: "None", dnsConfig: { ...dnsConfig, nameservers: ["192.0.2.1"] }, containers }),
      outputOf(node, { dnsConfig, containers }),
    ]);
    expect(replaced).toBe("search a.test\nnameserver 192.0.2.1\noptions ndots:2\n");
    expect(merged).toMatch(/^search .*a\.test\n(nameserver .+\n)+options .*ndots:2/);
  });

  test("limits reach the cgroup, and a container over its memory limit is OOMKilled", async () => {
    // On cgroup v1, containerd can miss the kill of a container that ends with it, so this one lingers.
    const resources = { limits: { cpu: "500m", memory: "32Mi" } };
    const show =
      "cd /sys/fs/cgroup; cat cpu.max memory.max cpu/cpu.cfs_quota_us memory/memory.limit_in_bytes 2>/dev/null";
    const pod = await createPod(node, {
      containers: [sh(`${show}; tail /dev/zero; code=$?; sleep 2; exit $code`, { resources })],
    });
    const { containerStatuses } = await pod.ended();
    expect(await pod.logs()).toMatch(/^50000( 100000)?\n33554432\n/);
    expect(containerStatuses[0].state.terminated).toMatchObject({ reason: "OOMKilled", exitCode: 137 });
  });

  test("the security context and volumes take effect", async () => {
    const script = [
      "id -u; id -g; id -G | xargs -n1 | sort | xargs",
      "grep -E '^(CapBnd|NoNewPrivs|Seccomp):' /proc/self/status | cut -f2",
      "touch /tmp/file 2>&1; touch /memory/file; stat -c %g /memory/file; stat -fc %T /memory",
      "cat /proc/sys/net/ipv4/tcp_keepalive_time",
    ];
    const output = await outputOf(node, {
      securityContext: {
        runAsUser: 1000,
        runAsGroup: 2000,
        runAsNonRoot: true,
        fsGroup: 3000,
        supplementalGroups: [4000],
        seccompProfile: { type: "RuntimeDefault" },
        sysctls: [{ name: "net.ipv4.tcp_keepalive_time", value: "77" }],
      },
      volumes: [{ name: "memory", emptyDir: { medium: "Memory" } }],
      containers: [
        sh(script.join("; "), {
          volumeMounts: [{ name: "memory", mountPath: "/memory" }],
          securityContext: {
            readOnlyRootFilesystem: true,
            allowPrivilegeEscalation: false,
            capabilities: { drop: ["ALL"], add: ["NET_BIND_SERVICE"] },
          },
        }),
      ],
    });
    expect(output.trim().split("\n")).toEqual([
      ...["1000", "2000", "2000 3000 4000"],
      ...["0000000000000400", "1", "2"],
      ...["touch: /tmp/file: Read-only file system", "3000", "tmpfs", "77"],
    ]);
  });

  test("a part of an emptyDir that podferry cannot read is measured in a container", async () => {
    // The tests run as root, from whom only depth hides a tree. The mode is there for the helper to overcome.
    const hidden = `/data/${"d/".repeat(300)}`;
    const script = `umask 077; mkdir -p ${hidden}; head -c 8000000 /dev/urandom >${hidden}file; ${UNTIL_STOPPED}`;
    const pod = await createPod(node, {
      securityContext: { runAsUser: 1000 },
      volumes: [{ name: "data", emptyDir: { sizeLimit: "4Mi" } }],
      containers: [sh(script, { volumeMounts: [{ name: "data", mountPath: "/data" }] })],
    });
    expect(await pod.ended()).toMatchObject({ phase: "Failed", reason: "Evicted" });
  });

  test("behind its gate, a command has the process id, signals, descriptors and environment that Docker gives", async () => {
    const script = "echo $$$$; grep -E '^(Sig[BI]|Cap|NoNew|Tracer)' /proc/1/status; ls /proc/1/fd /proc/1/task; env";
    const securityContext = { runAsUser: 7, allowPrivilegeEscalation: false };
    const confined = (name, drop) =>
      sh(`${script}; test -e /dev/.podferry`, {
        name,
        securityContext: { ...securityContext, capabilities: { drop } },
      });
    const pod = await createPod(node, { containers: [confined("gated", ["ALL"]), confined("direct", ["all"])] });
    const { containerStatuses } = await pod.ended();
    const codes = Object.fromEntries(containerStatuses.map(({ name, state }) => [name, state.terminated.exitCode]));
    expect(codes).toEqual({ gated: 0, direct: 1 });
    expect(await pod.logs({ container: "gated" })).toBe(await pod.logs({ container: "direct" }));
  });

  test.for(["directory", "file"])(
    "a subPath's %s that is swapped for a link after its check is not mounted",
    async (kind, context) => {
      const outside = await mkdtemp(join(hostDir, "outside-"));
      await writeFile(join(outside, "file"), "outside\n");
      let swaps = 1;
      async function open(config, given) {
        const swapping = (runtime) => async (spec) => {
          const { source } = spec.mounts.find(({ pin }) => pin) ?? {};
          if (!source || swaps-- <= 0) return runtime.start(spec);
          await rename(source, `${source}.moved`);
          await symlink(kind === "file" ? join(outside, "file") : outside, source);
          refusal = await runtime.start(spec);
          await rm(source);
          await rename(`${source}.moved`, source);
          return runtime.start(spec);
        };
        const createProvider = (runtime) => given.createProvider({ ...runtime, start: swapping(runtime) });
        return dockerBackend.open(config, { ...given, createProvider });
      }
      let refusal;
      const others = await TestProvider.open({ ...dockerBackend, open }, { host }, { servesOthers: true });
      context.onTestFinished(() => others.close());
      const whole = { volumeMounts: [{ name: "v", mountPath: "/v" }] };
      const [subPath, mountPath] = kind === "file" ? ["sub/file", "/sub/file"] : ["sub", "/sub"];
      const sidecar = sh(`mkdir /v/sub; echo checked >/v/sub/file; ${UNTIL_STOPPED}`, {
        ...whole,
        name: "writer",
        restartPolicy: "Always",
      });
      sidecar.startupProbe = {
        exec: { command: ["test", "-s", "/v/sub/file"] },
        periodSeconds: 1,
        timeoutSeconds: 20,
        failureThreshold: 60,
      };
      const output = await outputOf(others, {
        volumes: [{ name: "v", emptyDir: {} }],
        initContainers: [sidecar],
        containers: [
          sh("echo written >>/sub/file; cat /sub/file", { volumeMounts: [{ name: "v", mountPath, subPath }] }),
        ],
      });
      expect([refusal, output]).toEqual([
        { outcome: "not-created", message: "a volume's path was replaced after it was checked" },
        "checked\nwritten\n",
      ]);
      expect(await readFile(join(outside, "file"), "utf8")).toBe("outside\n");
    },
  );

  test("a directory below an allowed host path keeps its files when its volume goes, and a Secret is in memory", async () => {
    const path = await mkdtemp(join(hostDir, "below-"));
    const spec = {
      volumes: [
        { name: "host", hostPath: { path } },
        { name: "secret", secret: { secretName: "s" } },
      ],
      containers: [
        sh("stat -fc %T /secret >/host/kept", {
          volumeMounts: ["host", "secret"].map((name) => ({ name, mountPath: `/${name}` })),
        }),
      ],
    };
    await outputOf(permissive, spec, { secrets: [{ metadata: { name: "s" } }] });
    const docker = dockerCommand(host);
    const volumes = async () => (await docker("volume", "ls", "-q")).split("\n").filter(Boolean);
    const devices = async () => Promise.all((await volumes()).map((name) => docker("volume", "inspect", name)));
    await eventually(async () => expect((await devices()).join()).not.toContain(path));
    expect(await readFile(join(path, "kept"), "utf8")).toBe("tmpfs\n");
  });

  test("runAsNonRoot holds back an image that runs as root", async () => {
    const pod = await createPod(node, { securityContext: { runAsNonRoot: true }, containers: [sh("true")] });
    const waiting = { reason: "CreateContainerConfigError", message: expect.stringContaining("runAsNonRoot") };
    await pod.reaches({ containerStatuses: [{ state: { waiting } }] });
  });

  test("privilege, host paths and host namespaces need the config's leave", async () => {
    const spec = {
      hostNetwork: true,
      hostPID: true,
      hostIPC: true,
      volumes: [{ name: "host", hostPath: { path: hostDir } }],
      containers: [
        sh(`unshare -u true && (${namespaces("net", "pid", "ipc")}) >/host/seen`, {
          securityContext: { capabilities: { add: ["SYS_ADMIN"] } },
          volumeMounts: [{ name: "host", mountPath: "/host" }],
        }),
      ],
    };
    const { refusals } = (await createPod(node, spec)).result;
    expect(refusals.map(({ field }) => field.split(".").at(-1)).sort()).toEqual([
      "add",
      "hostIPC",
      "hostNetwork",
      "hostPID",
      "hostPath",
    ]);
    await outputOf(permissive, spec);
    const daemons = await runLab("docker", "run", "sh", "-c", namespaces("net", "pid", "ipc"));
    expect(await readFile(join(hostDir, "seen"), "utf8")).toBe(daemons);
  });

  test("a host port is published, and refused to a second pod", async () => {
    const hostPort = 20_000 + (process.pid % 4000);
    const spec = {
      containers: [sh("echo up; exec nc -ll -p 80 -e echo hello", { ports: [{ containerPort: 80, hostPort }] })],
    };
    await (await createPod(node, spec)).prints("up");
    await eventually(async () =>
      expect(await runLab("docker", "run", "socat", "-u", `TCP:127.0.0.1:${hostPort}`, "-")).toBe("hello\n"),
    );
    expect((await createPod(node, spec)).result.refusals).toMatchObject([
      { field: "spec.containers[0].ports[0].hostPort" },
    ]);
  });

  // Starting either takes more than a test machine may have: a GPU, or every capability.
  test("a GPU limit and `privileged` are asked of Docker", async () => {
    // The second container keeps the pod, and so the first, in Docker.
    const containers = [
      sh("true", { resources: { limits: { "nvidia.com/gpu": "2" } }, securityContext: { privileged: true } }),
      sh(UNTIL_STOPPED, { name: "other" }),
    ];
    const { refusals } = (await createPod(node, { containers })).result;
    expect(refusals).toMatchObject([{ field: "spec.containers[0].securityContext.privileged" }]);
    const pod = await (await createPod(permissive, { containers })).reaches({ phase: "Running" });
    const id = pod.status().containerStatuses[0].containerID.replace("docker://", "");
    const [{ Config, HostConfig }] = JSON.parse(await dockerCommand(host)("inspect", id));
    expect(Config.Env).toContain("NVIDIA_VISIBLE_DEVICES=0,1");
    expect(HostConfig.Privileged).toBe(true);
    expect(HostConfig.DeviceRequests).toMatchObject([
      { Driver: "nvidia", DeviceIDs: ["0", "1"], Capabilities: [["gpu"]] },
    ]);
  });

  test("an ended pod leaves Docker, taking its environment along, and keeps its logs", async () => {
    const pod = await createPod(node, { containers: [sh("echo one; echo two >&2; sleep 0.5; echo three")] });
    await pod.ended();
    await eventually(async () => expect(await containersOfPod(host, pod.uid)).toEqual([]));
    expect((await pod.logs()).split("\n").sort()).toEqual(["", "one", "three", "two"]);
    expect(await pod.logs({ tailLines: 1, follow: true })).toBe("three\n");
  });

  test("a command that cannot start is a StartError", async () => {
    const pod = await createPod(node, { containers: [sh("", { command: ["missing"] })] });
    const terminated = {
      reason: "StartError",
      exitCode: 128,
      message: expect.stringContaining('"missing": executable file not found'),
    };
    expect(await pod.ended()).toMatchObject({ phase: "Failed", containerStatuses: [{ state: { terminated } }] });
  });

  test("a daemon that cannot see the state directory runs pods, but refuses their volumes", async () => {
    // The lab's daemon has a /run of its own.
    const remote = await openNode({ host }, {}, await mkdtemp("/run/podferry-"));
    const mounting = {
      volumes: [{ name: "v", emptyDir: {} }],
      containers: [sh("true", { volumeMounts: [{ name: "v", mountPath: "/v" }] })],
    };
    try {
      expect((await createPod(remote, mounting)).result.refusals).toMatchObject([
        { message: expect.stringContaining("cannot see") },
      ]);
      expect(await outputOf(remote, { containers: [sh("echo ran")] })).toBe("ran\n");
    } finally {
      await remote.close();
    }
  });
});
