import { labAvailable } from "@podferry/lab";
import { eventually, scratchDir, shell } from "@podferry/testkit";
import { JOB_CASES } from "@podferry/testkit/job-cases";
import { IS_FULL_MATRIX } from "@podferry/testkit/matrix";
import { RunningCommand } from "@podferry/testkit/run-command";
import { startNode } from "@podferry/testkit/test-node";
import { afterAll, beforeAll, describe, expect, test } from "vitest";

function jobOf({ name, spec, exits }, podSpec = {}) {
  const arms = Object.entries(exits).map(
    ([index, exit]) =>
      `${index === "any" ? "*" : index}) ${exit === "never" ? "trap exit TERM; sleep 600 & wait" : `exit ${exit}`} ;;`,
  );
  const script = `echo ran $JOB_COMPLETION_INDEX; case "$JOB_COMPLETION_INDEX" in ${arms.join(" ")} esac`;
  const template = {
    metadata: { annotations: { "podferry.io/host-programs": "true" } },
    spec: { restartPolicy: "Never", containers: [shell("app", script)], ...podSpec },
  };
  return { apiVersion: "batch/v1", kind: "Job", metadata: { name }, spec: { ...spec, template } };
}

function run(context, job, ...args) {
  return new RunningCommand(["run", "-", ...args], {
    input: JSON.stringify(job),
    env: { XDG_STATE_HOME: scratchDir(context) },
  });
}

describe.concurrent("podferry run of a Job", () => {
  // The rules are tested on every case without a process. These are the ones that need the command's own timers and deletes.
  const cases = JOB_CASES.filter(({ name }) => IS_FULL_MATRIX || ["per-index", "leader"].includes(name));
  test.for(cases)("$name", async (each, context) => {
    const { exitCode, stdout, stderr } = await run(context, jobOf(each), "-o", "yaml").ended;
    expect(stderr).toContain(`(${each.reason})`);
    const isComplete = ["CompletionsReached", "SuccessPolicy"].includes(each.reason);
    expect([exitCode, stdout.match(/^kind: Pod$/gm).length]).toEqual([isComplete ? 0 : 1, each.pods]);
  });

  test("a sweep runs each index once, and shows progress and no row for each", async (context) => {
    const spec = { completionMode: "Indexed", completions: 30, parallelism: 4 };
    const { exitCode, stdout, stderr } = await run(context, jobOf({ name: "sweep", spec, exits: {} })).ended;
    const ran = [...stderr.matchAll(/^\[sweep-(\d+)-\w+\/app\] ran \1$/gm)].map(([, index]) => Number(index));
    expect(ran.sort((a, b) => a - b)).toEqual(Array.from({ length: 30 }, (_, index) => index));
    expect(stderr).toMatch(/job sweep: \d+\/30 succeeded, \d running/);
    expect([exitCode, stdout]).toEqual([0, ""]);
  });

  test("an interrupt starts no further pod, and never exits 0", async (context) => {
    const command = run(context, jobOf({ name: "two", spec: { completions: 2 }, exits: { any: "never" } }));
    await command.untilPrinted(/ran/);
    command.child.kill("SIGINT");
    const { exitCode, stderr } = await command.ended;
    expect([exitCode, stderr.match(/\] ran/g).length]).toEqual([1, 1]);
  });
});

describe
  .runIf(IS_FULL_MATRIX && labAvailable("the Job controller", "cluster", "images"))
  .concurrent("the cluster's Job controller", () => {
    let node;
    beforeAll(async () => {
      node = await startNode();
    });
    afterAll(() => node?.cleanUp());

    test.each(JOB_CASES)("gives $name the recorded outcome", async (each) => {
      await node.kubectl(["apply", "-f", "-"], { input: JSON.stringify(jobOf(each, { nodeName: node.nodeName })) });
      const { reason } = await eventually(async () => {
        const { status } = JSON.parse(await node.kubectl(["get", "job", each.name, "-o", "json"]));
        const end = status.conditions.find(({ type }) => type === "Complete" || type === "Failed");
        expect(end).toBeDefined();
        return end;
      });
      const made = await node.kubectl([
        "get",
        "events",
        `--field-selector=involvedObject.name=${each.name},reason=SuccessfulCreate`,
        "-o",
        "name",
      ]);
      expect([reason, made.trim().split("\n").length]).toEqual([each.reason, each.pods]);
    });
  });
