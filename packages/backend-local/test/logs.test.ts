import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "@podferry/testkit";
import { describe, expect, test } from "vitest";
import { openRig } from "./support/rig.ts";

const MIB = 2 ** 20;
const LINES = 4_000_000;
const numbersIn = (log) => log.trimEnd().split("\n").map(Number);

describe.concurrent("logs", () => {
  test("rotate and stay bounded while podferry is down", async (context) => {
    const rig = await openRig(context, { launcher: "plain", logs: { maxFileBytes: MIB, maxFiles: 2 } });
    const ref = await rig.start(["seq", "-f", "%.0f", String(LINES)]);
    await rig.reopen();
    await rig.wait(ref);
    const dir = join(rig.sandbox.dir, "c0.0");
    const files = readdirSync(dir).filter((name) => name.startsWith("log."));
    expect(files).toHaveLength(2);
    for (const name of files) expect(statSync(join(dir, name)).size).toBeLessThanOrEqual(5 * MIB);
    const numbers = numbersIn(await rig.log(ref));
    expect(numbers.findIndex((number, index) => number !== LINES - numbers.length + index + 1)).toBe(-1);
    expect(await rig.log(ref, { tailLines: 2 })).toBe(`${LINES - 1}\n${LINES}\n`);
  });

  test("a follower misses nothing at a rotation", async (context) => {
    const rig = await openRig(context, { launcher: "plain", logs: { maxFileBytes: 10_000, maxFiles: 1000 } });
    const ref = await rig.start(["seq", "-f", "%.0f", "900000"]);
    const numbers = numbersIn(await rig.log(ref, { follow: true }));
    expect([numbers.length, numbers.findIndex((number, index) => number !== index + 1)]).toEqual([900_000, -1]);
    expect(readdirSync(join(rig.sandbox.dir, "c0.0")).filter((name) => name.startsWith("log.")).length).toBeGreaterThan(
      1,
    );
  });

  test("many small writes all arrive", async (context) => {
    const rig = await openRig(context, { launcher: "plain" });
    const { log, exitCode } = await rig.run('for n in $(seq 700); do /bin/echo "$n"; done');
    expect([exitCode, numbersIn(log)]).toEqual([0, Array.from({ length: 700 }, (_, index) => index + 1)]);
  });

  test("output keeps the time at which it was written", async (context) => {
    const rig = await openRig(context, { launcher: "plain" });
    const ref = await rig.start("echo early; read _; echo late", { container: { stdin: true } });
    await eventually(() => statSync(join(rig.sandbox.dir, "c0.0", "times.0")));
    const between = Date.now();
    await new Promise((resolve) => setTimeout(resolve, 50));
    (await rig.runtime.attach(ref, { stdin: true, tty: false })).stdin.end("\n");
    await rig.wait(ref);
    const chunks = await rig.chunks(ref);
    expect(chunks.map(({ atMs, data }) => [String(data), atMs > between + 1])).toEqual([
      ["early\n", false],
      ["late\n", true],
    ]);
  });

  test("aborting ends a follow without an error", async (context) => {
    const rig = await openRig(context, { launcher: "plain" });
    const ref = await rig.startIdle();
    const stop = new AbortController();
    let seen = "";
    for await (const { data } of rig.runtime.logs(ref, { follow: true }, stop.signal)) {
      seen += data;
      setTimeout(() => stop.abort(), 10);
    }
    expect(seen).toBe("up\n");
  });
});
