import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { canRun } from "@podferry/lab";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { compileWithSanitizers } from "../scripts/compile.ts";
import { encodePlan, findLauncher, runPlan, sendPlan, withPlanPipes } from "../src/index.ts";

// Whole containers run under the sanitizers in backend-local's tests.
describe.runIf(canRun("the launcher under sanitizers", findLauncher() ? [] : ["a C compiler"]))(
  "under sanitizers",
  () => {
    let dir;
    let launcher;
    beforeAll(async () => {
      dir = mkdtempSync(join(tmpdir(), "podferry-launcher-"));
      launcher = join(dir, "launcher");
      await compileWithSanitizers(launcher);
    });
    afterAll(() => rmSync(dir, { recursive: true }));

    function begin(plan, args = []) {
      const child = spawn(launcher, args, { cwd: dir, stdio: withPlanPipes("ignore", "pipe", "pipe") });
      const [stdout, stderr, exit] = [text(child.stdout), text(child.stderr), once(child, "exit")];
      const ended = Promise.all([stdout, stderr, exit]).then(([stdout, stderr, [code]]) => ({ stdout, stderr, code }));
      return { child, report: sendPlan(child, plan), ended };
    }

    test("any bytes for a plan are followed or refused", async () => {
      // Only steps that change nothing outside the process.
      const word = fc.constantFrom(
        ..."env inherit ?chdir no-new-privs ?  0 1 2 3 -1 99999999999999999999 A=b =".split(" "),
      );
      const plans = fc.oneof(
        fc.uint8Array(),
        fc.array(word, { maxLength: 12 }).map((words) => Buffer.from(words.map((one) => `${one}\0`).join(""))),
      );
      const property = fc.asyncProperty(plans, async (plan) => {
        const { report, ended } = begin(Buffer.from(plan));
        expect(await ended).toEqual({ stdout: "", stderr: "", code: (await report).failure ? 125 : 0 });
      });
      await fc.assert(property, { seed: 1, numRuns: 50 });
    });

    test("no links lead a new directory out of the current one", async () => {
      const part = fc.constantFrom("a", "b", "c", "..", "..", ".", "", "x".repeat(250));
      // Relative, and too short to climb out of the test's own directory should the launcher follow them.
      const path = fc.array(part, { maxLength: 4 }).map((parts) => [".", ...parts].join("/"));
      const property = fc.asyncProperty(fc.tuple(path, path), path, async (links, target) => {
        const outer = mkdtempSync(join(dir, "outer-"));
        const root = join(outer, "deep/".repeat(20));
        mkdirSync(root, { recursive: true });
        for (const [index, name] of ["a", "b"].entries()) symlinkSync(links[index], join(root, name));
        const { code, stderr } = await begin(
          encodePlan([
            ["chdir", root],
            ["?directory", `${target}/new`],
          ]),
        ).ended;
        const beside = Array.from({ length: 20 }, (_, depth) => readdirSync(join(outer, "deep/".repeat(depth))));
        expect([code, stderr, new Set(beside.flat())]).toEqual([0, "", new Set(["deep"])]);
      });
      await fc.assert(property, { seed: 1, numRuns: 50 });
    });

    test("arguments and variables arrive as they are", async () => {
      const word = fc.string({ unit: "grapheme" }).filter((value) => !value.includes("\0"));
      const property = fc.asyncProperty(word, fc.array(word, { minLength: 1 }), async (value, args) => {
        const command = ["sh", "-c", 'printf "%s\\0" "$V" "$@"', "sh", ...args];
        const output = await runPlan(launcher, [
          ["env", "PATH=/absent::/bin", `V=${value}`],
          ["exec", ...command],
        ]);
        expect(String(output).split("\0").slice(0, -1)).toEqual([value, ...args]);
      });
      await fc.assert(property, { seed: 1, numRuns: 30 });
    });

    test("the exec server runs a caller's plan, and kills the command when the caller goes", async ({
      onTestFinished,
    }) => {
      const server = spawn(launcher, [], {
        cwd: dir,
        detached: true,
        stdio: withPlanPipes("ignore", "ignore", "ignore"),
      });
      onTestFinished(() => void process.kill(-server.pid, "SIGKILL"));
      await sendPlan(server, encodePlan([["listen", "socket"], ["serve"], ["exec", "/bin/sleep", "600"]]));
      const call = (...command) => begin(encodePlan([["exec", ...command]]), ["--call", dir, "socket"]);
      expect(await call("/bin/sh", "-c", "echo out; echo err >&2; exit 3").ended).toEqual({
        stdout: "out\n",
        stderr: "err\n",
        code: 3,
      });
      expect((await call("/absent").report).failure).toContain("no such file or directory");
      const lasting = call("/bin/sleep", "600");
      await lasting.report;
      lasting.child.kill("SIGKILL");
      // Its output ends only once the command, which holds it open, is gone.
      expect((await lasting.ended).stdout).toBe("");
    });
  },
);
