import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { publicBusybox, startLab } from "@podferry/lab";
import { scratchDir } from "@podferry/testkit";
import { RunningCommand } from "@podferry/testkit/run-command";
import { expect } from "vitest";

export const TWO_PODS = fileURLToPath(new URL("../../../../examples/two-pods.yaml", import.meta.url));

export async function runFile(context, backend, file, input) {
  const dir = scratchDir(context);
  const images = publicBusybox(await startLab("images"));
  writeFileSync(`${dir}/config.json`, JSON.stringify({ stateDir: `${dir}/state`, backend, images }));
  const run = new RunningCommand(["run", file, "--config", `${dir}/config.json`], {
    input,
    env: { XDG_CACHE_HOME: dir },
  });
  context.onTestFinished(() => run.stop());
  return run.ended;
}

export async function expectTwoPodsToMeet(context, backend) {
  const { exitCode, stdout, stderr } = await runFile(context, backend, TWO_PODS);
  expect(stderr).toContain("[client/app] hello from the server\n");
  expect(stdout).toMatch(/server: pod server is Succeeded/);
  expect(exitCode).toBe(0);
}
