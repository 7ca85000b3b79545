import { once } from "node:events";
import { createServer } from "node:net";
import { text } from "node:stream/consumers";
import { DEFAULT_SETTINGS } from "@podferry/core";
import { eventually, scratchDir } from "@podferry/testkit";
import { runDoctor, TestProvider } from "@podferry/testkit/test-provider";
import { describe, expect, test } from "vitest";
import { localBackend } from "../src/index.ts";
import { hasBubblewrap, lab } from "./support/available.ts";
import { openRig } from "./support/rig.ts";

async function doctor(config, options) {
  const checks = await runDoctor(localBackend, config, options);
  return checks.map(({ name, result, detail }) => (result === "ok" ? name : `${name} ${result}: ${detail}`));
}

describe.concurrent("the backend", () => {
  test.for(
    [
      { launcher: "plain" },
      hasBubblewrap && { launcher: "bubblewrap" },
      lab && { launcher: "auto" },
      lab && { launcher: "auto", subordinateIds: false },
      lab && { launcher: "apptainer", apptainer: { command: lab("LAB_APPTAINER") } },
    ].filter(Boolean),
  )("doctor starts and enters a container under $launcher", async (config, context) => {
    const facts = { auto: ["users", "limits"], apptainer: ["limits"] }[config.launcher] ?? [];
    if (config.launcher !== "plain") facts.push("pod network");
    const apptainer = { ...config.apptainer, cacheDir: scratchDir(context) };
    expect(await doctor({ ...config, apptainer })).toEqual(["launcher", ...facts, "container", "exec"]);
  });

  test("doctor names what is wrong", async () => {
    const check = async (config, who) => (await doctor(config, who)).at(-1);
    const apptainer = (command) => ({ launcher: "apptainer", apptainer: { command } });
    expect(await check(apptainer("/absent/apptainer"))).toBe("setup failed: /absent/apptainer was not found");
    expect(await check({ hostDirectories: ["/absent"] })).toContain("/absent does not exist");
    expect(await check({ launcher: "plain" }, { servesOthers: true })).toContain("isolates nothing");
  });

  test.runIf(lab)("doctor fails an Apptainer that starts nothing", async () => {
    const lines = await doctor({ launcher: "apptainer", apptainer: { command: "false" } });
    expect(lines.at(-1)).toMatch(/^(container|exec) failed/);
  });

  test("other people's pods get the plain launcher only with trustPods", async (context) => {
    const open = (trustPods) => {
      const settings = { security: { ...DEFAULT_SETTINGS.security, trustPods } };
      const options = { stateDir: scratchDir(context), servesOthers: true, settings };
      return TestProvider.open(localBackend, { launcher: "plain" }, options);
    };
    await expect(open(false)).rejects.toMatchObject({ fix: expect.stringContaining("security.trustPods") });
    const { provider } = await open(true);
    expect(await provider.capacity()).toMatchObject({
      cpu: expect.stringMatching(/^[1-9]/),
      memory: expect.stringMatching(/^[1-9]\d+Ki$/),
    });
    await provider.close();
  });

  test("a connection closes one direction at a time, and a closed port is refused", async (context) => {
    const { runtime, sandbox } = await openRig(context, { launcher: "plain" }, { hostNetwork: true });
    const server = createServer({ allowHalfOpen: true }, (peer) => peer.pipe(peer));
    await once(server.listen(0, "127.0.0.1"), "listening");
    const { port } = server.address();
    expect(await text((await runtime.connect(sandbox.ref, "localhost", port)).end("echo"))).toBe("echo");
    await once(server.close(), "close");
    await expect(runtime.connect(sandbox.ref, "localhost", port)).rejects.toMatchObject({ code: "ECONNREFUSED" });
  });

  test("usage counts the work of children that have ended", async (context) => {
    const rig = await openRig(context, { launcher: "plain" });
    const ref = await rig.startIdle("head -c 100000000 /dev/zero | md5sum");
    await eventually(async () => expect((await rig.runtime.usage(ref)).cpuNanoseconds).toBeGreaterThan(50e6));
  });
});
