import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { descendantsOf } from "../src/processes/process-tree.ts";
import { lab } from "./support/available.ts";
import { guardRegistry, pushVariant } from "./support/registry.ts";
import { eventually, IDLE, NEVER, openRig, processesWith } from "./support/rig.ts";

function open(context, { apptainer, ...options } = {}) {
  return openRig(context, {
    launcher: "apptainer",
    image: lab("LAB_BUSYBOX_DIR"),
    apptainer: { command: lab("LAB_APPTAINER"), insecureRegistries: [lab("LAB_REGISTRY")], ...apptainer },
    ...options,
  });
}

describe.runIf(lab).concurrent("apptainer", () => {
  test("a pulled image gives its entrypoint, variables, directory and stop signal", async (context) => {
    const repository = await pushVariant(lab("LAB_REGISTRY"), {
      Entrypoint: ["sh", "-c", 'echo "$PWD $A $B $HOME [$*]"', "sh"],
      Cmd: ["$(id)", "two words"],
      Env: ["A=image", "B=image", "HOME=/home", "odd.name=kept", "PATH=/bin"],
      WorkingDir: "/srv/app",
      StopSignal: "SIGUSR1",
    });
    const name = `${lab("LAB_REGISTRY")}/${repository}:v1`;
    const rig = await open(context, { image: `docker://${name}` });
    const { images } = rig.runtime;
    expect([images.accepts(`docker://${name}`), await images.inspect(name)]).toEqual([true, undefined]);
    const pulled = await images.pull(name, undefined, NEVER);
    expect([await images.inspect(`docker://${name}`), await images.pull(name, undefined, NEVER)]).toEqual([
      pulled,
      pulled,
    ]);

    const env = { B: "pod" };
    expect((await rig.run(undefined, { env })).log).toBe("/srv/app image pod /home [$(id) two words]\n");
    expect((await rig.run(undefined, { args: ["mine"] })).log).toContain("[mine]");
    const ref = await rig.start(`trap 'exit 4' USR1; echo up; ${IDLE}`, { env });
    await rig.untilLogged(ref, "up");
    const { stdout } = await rig.exec(ref, ["env"]);
    expect(stdout.split("\n")).toEqual(expect.arrayContaining(["A=image", "B=pod", "odd.name=kept"]));
    await rig.runtime.signal(ref, "stop");
    expect(await rig.wait(ref)).toMatchObject({ exitCode: 4 });
  });

  test("a private image needs its secret, and a failed pull leaves nothing", async (context) => {
    const credential = { username: "robot", password: "pa$$ word" };
    const registry = await guardRegistry(context, lab("LAB_REGISTRY"), credential);
    const rig = await open(context, { apptainer: { insecureRegistries: [registry] } });
    const pull = (secret) => rig.runtime.images.pull(`${registry}/busybox:1.36`, secret, NEVER);
    await expect(pull(undefined)).rejects.toThrow("authentication required");
    expect(readdirSync(join(rig.stateDir, "backend", "images"))).toEqual(["apptainer"]);
    expect(await pull({ registry, ...credential })).toMatchObject({ id: expect.stringMatching(/^sif:/) });
  });

  test("another's pod may name an image by path only inside imageDirectories", async (context) => {
    const allowed = (await open(context)).stateDir;
    symlinkSync(lab("LAB_BUSYBOX_DIR"), join(allowed, "link"));
    writeFileSync(join(allowed, "text.sif"), "no image");
    const rig = await open(context, { trusted: false, apptainer: { imageDirectories: [allowed] } });
    const pull = (name) => rig.runtime.images.pull(name, undefined, NEVER);
    for (const name of [rig.stateDir, join(allowed, "link"), `${allowed}/..`])
      await expect(pull(name)).rejects.toThrow("outside backend.apptainer.imageDirectories");
    await expect(pull(join(allowed, "absent.sif"))).rejects.toThrow("does not exist");
    await expect(pull(join(allowed, "text.sif"))).rejects.toThrow("is not a SIF image");
    expect(await pull(allowed)).toEqual({ id: `file://${allowed}` });
    expect(await rig.runtime.start(rig.spec("true"))).toMatchObject({ outcome: "not-created" });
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
