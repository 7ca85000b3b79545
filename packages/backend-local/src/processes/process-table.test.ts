import { spawn } from "node:child_process";
import { once } from "node:events";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseProcStat, processes as table } from "./process-table.ts";

test("a process's name cannot confuse its figures", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(")", "(", " ", "Z", "1", "\n") }), (name) => {
      const stat = `42 (${name}) S 7 8 9 0 -1 0 0 0 0 0 1 2 3 4 20 0 1 0 500 0 0\n`;
      expect(parseProcStat(stat)).toEqual({ pid: 42, parent: 7, leader: 9, bornMs: 5000, cpuMs: 100 });
    }),
    { seed: 1 },
  );
});

test("a zombie is gone, unless its other threads run", () => {
  const zombie = (threads) => parseProcStat(`42 (x) Z 7 8 9 0 -1 0 0 0 0 0 1 2 3 4 20 0 ${threads} 0 500 0 0\n`);
  expect([zombie(1), zombie(2)?.pid]).toEqual([undefined, 42]);
});

describe("the process table", () => {
  test("follows a process from its start to its end", async () => {
    const child = spawn("sleep", ["1000"], { detached: true });
    try {
      const { pid } = child;
      const info = table.find(pid);
      expect(info).toMatchObject({ pid, parent: process.pid, leader: pid, bornMs: table.find(pid).bornMs });
      expect(info.bornMs).toBeGreaterThanOrEqual(table.find(process.pid).bornMs);
      expect(table.childrenOf(process.pid)).toContain(pid);
      expect(table.commandLine(pid)).toMatch(/^sleep.1000/);
      expect(table.residentBytes(process.pid)).toBeGreaterThan(10e6);
    } finally {
      child.kill("SIGKILL");
    }
    await once(child, "exit");
    expect(table.find(child.pid)).toBeUndefined();
  });
});
