import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { directory, file, symlink } from "@podferry/lab";
import { findLauncher } from "@podferry/launcher";
import { ifPresent } from "@podferry/system/files";
import { describe, expect, test } from "vitest";
import { descendantsOf } from "../../src/processes/process-tree.ts";
import { lab } from "./available.ts";
import { pushBusybox } from "./images.ts";
import { isolationCases } from "./isolation-cases.ts";
import { processCases } from "./process-cases.ts";
import { IDLE, NEVER, openRig } from "./rig.ts";
import { sharedProcessCases } from "./shared-process-cases.ts";

const CONTAINERD_CAPABILITIES = "00000000a80425fb";
const limited = (memory) => ({ container: { resources: { limits: { memory } } } });

let launcherFile = findLauncher;

export function openNative(context, options = {}, podSpec = {}) {
  return openRig(
    context,
    { launcher: "native", launcherFile, image: `${lab("LAB_REGISTRY")}/busybox:1.36`, ...options },
    podSpec,
  );
}

function userCases() {
  test("root can become another user for good, also in an exec", async (context) => {
    const rig = await openNative(context);
    const script = `mkdir -p /data; chown nobody /data
      su -s /bin/sh nobody -c 'id -u; id -G; stat -c %u /data; grep CapEff /proc/$$/status; su root -c id 2>/dev/null || echo no'`;
    const expected = "65534\n65534\n65534\nCapEff:\t0000000000000000\nno\n";
    const ref = await rig.startIdle(script);
    expect([await rig.log(ref), (await rig.exec(ref, script)).stdout]).toEqual([`${expected}up\n`, expected]);
  });

  test.for([1234, 1_000_660_000])(
    "user %i has its groups, and its exec can reach the first process",
    async (id, context) => {
      const rig = await openNative(context);
      const report = "echo $(id -u):$(id -g) $(id -G) $(grep CapEff /proc/self/status) >/proc/1/fd/1";
      const ref = await rig.startIdle(report, { security: { runAsUser: id, runAsGroup: 99, groups: [7, id] } });
      expect(await rig.exec(ref, report)).toMatchObject({ exitCode: 0, stderr: "" });
      const expected = `${id}:99 99 7 ${id} CapEff: 0000000000000000\n`;
      await rig.untilLogged(ref, `${expected}up\n${expected}`);
    },
  );

  test("without its capabilities, root can change neither user nor owner", async (context) => {
    const rig = await openNative(context);
    const script = "touch /f; chown 1 /f 2>/dev/null; echo $?; su -s /bin/sh nobody -c : 2>/dev/null; echo $?";
    const run = async (capabilities) => (await rig.run(script, { security: { capabilities } })).log;
    expect([await run({ drop: ["ALL"] }), await run({ drop: ["ALL"], add: ["CHOWN"] })]).toEqual(["1\n1\n", "0\n1\n"]);
  });
}

function confinementCases() {
  test("root cannot undo its mounts, or write to the kernel's settings or cgroups", async (context) => {
    const rig = await openNative(context);
    const volume = rig.volume("/sealed", true);
    const script = `mount -o remount,rw,bind /sealed; umount /sealed; unshare -Urm mount -o remount,rw,bind /sealed
      touch /sealed/x; echo 1 >/proc/sys/user/max_cgroup_namespaces
      echo writable: $(awk '$2 ~ "^/(sys|proc/sys)" && $4 !~ /^ro/ { print $2 }' /proc/mounts) $(cat /proc/keys)`;
    const { log } = await rig.run(script, { mounts: [volume] });
    expect([log.match(/Read-only file system/g)?.length, log.endsWith("writable:\n")], log).toEqual([2, true]);
    expect(readdirSync(volume.source)).toEqual([]);
  });

  test("hostDirectories are shown read-only, less the state directory", async (context) => {
    const rig = await openNative(context, { hostDirectories: ["/tmp", import.meta.dirname] });
    const env = { STATE: rig.stateDir, SOURCE: import.meta.filename };
    const script = 'ls -A "$STATE"; test -f "$SOURCE" && ! touch "$SOURCE" 2>/dev/null';
    expect(await rig.run(script, { env })).toMatchObject({ exitCode: 0, log: "" });
  });

  test("links in an image lead no mount point or directory out of it", async (context) => {
    const outside = (await openNative(context)).stateDir;
    const before = readdirSync(outside);
    const links = [
      symlink("absolute", outside),
      symlink("climbing", `${"../".repeat(30)}${outside}`),
      symlink("etc/hosts", `${outside}/hosts`),
    ];
    const image = await pushBusybox({ WorkingDir: "/absolute/cwd", Volumes: { "/climbing/volume": {} } }, links);
    const rig = await openNative(context, { image });
    const mounts = [rig.volume("/absolute/a"), rig.volume("/climbing/b", true)];
    expect((await rig.run(["ls", outside], { mounts })).log).toBe("a\nb\ncwd\nhosts\nvolume\n");
    expect(readdirSync(outside)).toEqual(before);
  });

  test("an image that runs /proc/self/exe gets a sealed copy, and no descriptor of the host's", async (context) => {
    const image = await pushBusybox({}, [file("again", "#!/proc/self/exe\n", { mode: 0o755 })]);
    const rig = await openNative(context, { image });
    const launcher = readFileSync(launcherFile());
    expect((await rig.run(["/again"])).exitCode).not.toBe(0);
    const ref = await rig.startIdle("ls /proc/1/fd");
    expect([await rig.log(ref), (await rig.exec(ref, "ls /proc/$$/fd; :")).stdout]).toEqual([
      "0\n1\n2\nup\n",
      "0\n1\n2\n",
    ]);
    const { pid } = JSON.parse(readFileSync(join(rig.sandbox.dir, "c1.0", "claim"), "utf8"));
    const programs = [...descendantsOf(pid)].flatMap(
      (child) => ifPresent(() => readlinkSync(`/proc/${child}/exe`)) ?? [],
    );
    expect(programs.filter((path) => path.includes("launcher"))).toContain("/memfd:podferry-launcher (deleted)");
    expect([programs.includes(launcherFile()), readFileSync(launcherFile()).equals(launcher)]).toEqual([false, true]);
  });

  test("another's pod may name an image by path only inside imageDirectories", async (context) => {
    const allowed = (await openNative(context)).stateDir;
    symlinkSync(lab("LAB_BUSYBOX_DIR"), join(allowed, "link"));
    writeFileSync(join(allowed, "text.sif"), "no image");
    const rig = await openNative(context, { trusted: false, imageDirectories: [allowed] });
    const pull = (name) => rig.runtime.images.pull(name, undefined, NEVER);
    for (const name of [rig.stateDir, join(allowed, "link"), `${allowed}/..`])
      await expect(pull(name)).rejects.toThrow("outside backend.apptainer.imageDirectories");
    await expect(pull(join(allowed, "absent.sif"))).rejects.toThrow("does not exist");
    await expect(pull(join(allowed, "text.sif"))).rejects.toThrow("is not a SIF image");
    expect(await pull(allowed)).toEqual({ id: `file://${allowed}` });
    expect(await rig.runtime.start(rig.spec("true", { image: { name: rig.stateDir } }))).toMatchObject({
      outcome: "not-created",
    });
  });
}

function limitCases() {
  test("memory of several processes, and of an exec, counts towards the limit", async (context) => {
    const rig = await openNative(context);
    const hold = "{ dd if=/dev/zero bs=40M count=1; : >/tmp/killed; } 2>/dev/null | sleep 600";
    const { exitCode, reason } = await rig.run(
      `${hold} & ${hold} & ${hold} & until [ -e /tmp/killed ]; do sleep 0.1; done; exit 137`,
      limited("100Mi"),
    );
    expect([exitCode, reason]).toEqual([137, "OOMKilled"]);
    const ref = await rig.startIdle(":", limited("50Mi"));
    expect((await rig.exec(ref, "exec dd if=/dev/zero of=/dev/null bs=200M")).exitCode).toBe(137);
  });

  test("pages that forked processes share count once", async (context) => {
    const rig = await openNative(context);
    const script = "big=$(head -c 20000000 /dev/zero | tr '\\0' x); for i in $(seq 12); do (sleep 1; :) & done; wait";
    expect(await rig.run(script, limited("150Mi"))).toMatchObject({ exitCode: 0, log: "" });
  });

  test("a kill that is ours is no OOM kill", async (context) => {
    const rig = await openNative(context);
    const ref = await rig.startIdle(":", limited("100Mi"));
    await rig.runtime.signal(ref, "kill");
    expect(await rig.wait(ref)).toEqual({ outcome: "exited", exitCode: 137, finishedAtMs: expect.any(Number) });
  });
}

function imageCases() {
  test("lifecycle.stopSignal outranks the image's, and an unknown one is named", async (context) => {
    const rig = await openNative(context, { image: await pushBusybox({ StopSignal: "SIGRTMIN+3" }) });
    for (const [stopSignal, number] of [
      [undefined, 37],
      ["SIGRTMAX-14", 50],
    ]) {
      const ref = await rig.startIdle("trap 'exit 37' 37; trap 'exit 50' 50", {
        container: { lifecycle: { stopSignal } },
      });
      await rig.runtime.signal(ref, "stop");
      expect((await rig.wait(ref)).exitCode).toBe(number);
    }
    const odd = await openNative(context, { image: await pushBusybox({ StopSignal: "SIGNONE" }) });
    expect(await odd.runtime.start(odd.spec(IDLE))).toMatchObject({
      outcome: "not-created",
      message: expect.stringContaining("SIGNONE"),
    });
  });

  test("arguments and variables go up to the kernel's limit", async (context) => {
    const rig = await openNative(context);
    const env = Object.fromEntries(Array.from({ length: 7 }, (_, index) => [`V${index}`, "x".repeat(130_000)]));
    const settings = { env, args: Array(60_000).fill("word") };
    const ref = await rig.start(["sh", "-c", `echo $# \${#V6}; ${IDLE}`, "sh"], settings);
    await rig.untilLogged(ref, "60000 130000");
    expect((await rig.exec(ref, "echo ${#V0}")).stdout).toBe("130000\n");
    expect((await rig.run(["true", "x".repeat(140_000)])).log).toBe("exec /bin/true: argument list too long\n");
  });

  test("127 layers stack", async (context) => {
    const layers = Array.from({ length: 126 }, (_, index) => [
      directory("all"),
      file(`all/${index}`),
      file("last", String(index)),
    ]);
    const rig = await openNative(context, { image: await pushBusybox({}, ...layers) });
    expect((await rig.run("ls /all | wc -l; cat /last")).log).toBe("126\n125");
  });

  test.for(["LAB_BUSYBOX_SIF", "LAB_BUSYBOX_DIR"])(
    "%s runs in place, takes mounts and is not changed",
    async (path, context) => {
      const rig = await openNative(context, { image: lab(path) });
      const settings = { mounts: [rig.volume("/var/run/secrets/x")], security: { runAsUser: 65534 } };
      const script = "touch /tmp/mine && test -d /var/run/secrets/x && echo $(id -un) $HOME";
      expect(await rig.run(script, settings)).toMatchObject({ exitCode: 0, log: "nobody /home\n" });
      expect(existsSync(join(lab("LAB_BUSYBOX_DIR"), "tmp/mine"))).toBe(false);
    },
  );

  test("a directory in Apptainer's layout gets its scripts' variables, beneath the pod's", async (context) => {
    const rig = await openNative(context);
    const root = join(rig.stateDir, "unpacked");
    cpSync(lab("LAB_BUSYBOX_DIR"), root, { recursive: true, verbatimSymlinks: true });
    mkdirSync(join(root, ".singularity.d/env"), { recursive: true });
    writeFileSync(
      join(root, ".singularity.d/env/90-environment.sh"),
      'echo noise; export A="from $(echo script)" B=script',
    );
    writeFileSync(join(root, ".singularity.d/runscript"), '#!/bin/sh\necho "$A, $B, $*"', { mode: 0o755 });
    const { log } = await rig.run(undefined, { image: { name: root }, env: { B: "pod" }, args: ["one"] });
    expect(log).toBe("from script, pod, one\n");
  });
}

/** As whichever user this process is: root and an account with subordinate ids have real users, and others emulated. */
export function nativeSuites(launcher = findLauncher) {
  launcherFile = launcher;
  describe.runIf(lab).concurrent("native", () => {
    const open = (context, podSpec, more) => openNative(context, more, podSpec);
    processCases(open);
    isolationCases(open, { capabilities: CONTAINERD_CAPABILITIES });
    userCases();
    confinementCases();
    limitCases();
    sharedProcessCases(openNative);
    imageCases();
  });
}
