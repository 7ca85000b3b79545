import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { directory, file, pushImage } from "@podferry/lab";
import { findLauncher } from "@podferry/launcher";
import { eventually } from "@podferry/testkit";
import { describe, expect, test, vi } from "vitest";
import { findApptainer } from "../src/images/squashfs-tools.ts";
import { descendantsOf } from "../src/processes/process-tree.ts";
import { lab } from "./support/available.ts";
import { pushBusybox } from "./support/images.ts";
import { IDLE, openRig, processesWith } from "./support/rig.ts";

function open(context, { apptainer, ...options } = {}) {
  return openRig(context, {
    launcher: "apptainer",
    image: lab("LAB_BUSYBOX_DIR"),
    apptainer: { command: lab("LAB_APPTAINER"), ...apptainer },
    ...options,
  });
}

describe.runIf(lab).concurrent("apptainer", () => {
  test.for(["LAB_APPTAINER", "LAB_SINGULARITY"])(
    "%s runs a pulled image as its config says",
    async (program, context) => {
      const config = {
        Entrypoint: ["sh", "-c", 'echo "$PWD $A $B $HOME [$*]"; cat /tmp/kept', "sh"],
        Cmd: ["$(id)", "two words"],
        Env: ["A=$(echo image)", "B=image", "HOME=/home", "odd.name=kept", "PATH=/bin"],
        WorkingDir: "/srv/app",
        StopSignal: "SIGUSR1",
      };
      const image = await pushBusybox(config, [file("tmp/kept", "kept\n"), directory("srv/app")]);
      const rig = await open(context, { image: `docker://${image}`, apptainer: { command: lab(program) } });

      const env = { B: "pod" };
      expect((await rig.run(undefined, { env })).log).toBe(
        "/srv/app $(echo image) pod /home [$(id) two words]\nkept\n",
      );
      expect((await rig.run(undefined, { args: ["mine"] })).log).toContain("[mine]");
      const ref = await rig.start(`trap 'exit 4' USR1; echo up; ${IDLE}`, { env });
      await rig.untilLogged(ref, "up");
      const { stdout } = await rig.exec(ref, ["env"]);
      expect(stdout.split("\n")).toEqual(expect.arrayContaining(["A=$(echo image)", "B=pod", "odd.name=kept"]));
      await rig.runtime.signal(ref, "stop");
      expect(await rig.wait(ref)).toMatchObject({ exitCode: 4 });
    },
  );

  test("where there is only SingularityCE, it is found and runs a SIF in a job", async (context) => {
    const path = `${dirname(lab("LAB_SINGULARITY"))}:${process.env.PATH}`;
    vi.stubEnv("PATH", path);
    const command = findApptainer();
    vi.unstubAllEnvs();
    const rig = await open(context, { image: lab("LAB_BUSYBOX_SIF"), apptainer: { command }, inJob: true });
    expect([command, (await rig.run("echo $HOSTNAME")).log]).toEqual([lab("LAB_SINGULARITY"), "the-pod\n"]);
  });

  test.runIf(process.getuid() === 0)(
    "without user namespaces it needs no --userns or overlay, and exec works",
    async (context) => {
      const { stateDir } = await open(context);
      function script(name, text) {
        writeFileSync(join(stateDir, name), `#!/bin/sh\n${text}`, { mode: 0o755 });
        return join(stateDir, name);
      }
      // Root stands in for a setuid build. Outside the container only the trial of namespaces has no arguments.
      const launcher = script("launcher", `[ ! -e /real ] || exec /real; [ $# != 0 ] && exec ${findLauncher()} "$@"`);
      const command = script(
        "apptainer",
        `case "$*" in *--userns* | *--overlay*) exit 255; esac; exec ${lab("LAB_APPTAINER")} "$@"`,
      );
      const apptainer = { command, options: ["--bind", `${findLauncher()}:/real`] };
      const rig = await open(context, { launcherFile: () => launcher, apptainer });
      expect(await rig.exec(await rig.startIdle("touch /new"), "ls /new")).toMatchObject({ stdout: "/new\n" });
    },
  );

  test.for(["apptainer", "native"])("%s needs no tool in a container but its command", async (launcher, context) => {
    const echo = file("echo", readFileSync(join(lab("LAB_BUSYBOX_DIR"), "bin/busybox")), { mode: 0o755 });
    const { name } = await pushImage(lab("LAB_REGISTRY"), `local-${crypto.randomUUID()}:1`, { layers: [[echo]] });
    const rig = await open(context, { launcher, image: name });
    expect(await rig.run(["/echo", "hi"])).toMatchObject({ exitCode: 0, log: "hi\n" });
  });

  test("killing Apptainer itself leaks no FUSE helper", async (context) => {
    const rig = await open(context, { image: lab("LAB_BUSYBOX_SIF") });
    const ref = await rig.startIdle();
    const { pid } = JSON.parse(readFileSync(join(rig.sandbox.dir, "c0.0", "claim"), "utf8"));
    const tree = [...descendantsOf(pid)].map(String);
    const ours = (marker) => processesWith(marker, ["cmdline"]).filter((found) => tree.includes(found));
    expect(ours("squashfuse")).toHaveLength(1);
    process.kill(Number(ours("runtime parent")[0]), "SIGKILL");
    expect(await rig.wait(ref)).toMatchObject({ exitCode: 137 });
    await eventually(() => expect(ours("fuse")).toEqual([]));
  });

  test("a container that asks for a GPU gets --nv and the scheduler's variables, beside the site's options", async (context) => {
    process.env.CUDA_VISIBLE_DEVICES = "2,3";
    const { stateDir } = await open(context);
    const command = join(stateDir, "apptainer");
    writeFileSync(
      command,
      `#!/bin/sh\nfor a; do [ "$a" != --nv ] || echo nv; done\nexec ${lab("LAB_APPTAINER")} "$@"`,
      {
        mode: 0o755,
      },
    );
    const rig = await open(context, { gpus: true, apptainer: { command, options: ["--bind", "/usr/share:/site:ro"] } });
    const script = 'test -d /site/doc && echo "[$CUDA_VISIBLE_DEVICES] $LD_LIBRARY_PATH"';
    const container = { resources: { limits: { "nvidia.com/gpu": "2" } } };
    const env = { LD_LIBRARY_PATH: "/own" };
    expect((await rig.run(script, { container, env })).log).toBe("nv\n[2,3] /own:/.singularity.d/libs\n");
    expect((await rig.run(script, { env })).log).toBe("[] /own\n");
  });
});
