import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSocketTable } from "./listening.ts";

const row = (local, remote, state, inode) =>
  `   0: ${local} ${remote} ${state} 00000000:00000000 00:00000000 00000000  1000        0 ${inode} 1 0 100 0\n`;

test("only listening sockets count, and those on the loopback are told apart", () => {
  const six = "0".repeat(32);
  const rows = [
    row("00000000:0050", "00000000:0000", "0A", 1),
    row("0100007F:1F90", "00000000:0000", "0A", 2),
    row("0100007F:1F90", "0100007F:9000", "01", 3),
    row(`${six}:0051`, `${six}:0000`, "0A", 4),
    row(`${"0".repeat(24)}01000000:0052`, `${six}:0000`, "0A", 5),
    row(`${"0".repeat(16)}FFFF00000100007F:0053`, `${six}:0000`, "0A", 6),
  ];
  const found = parseSocketTable("TCP", rows.join("")).map(({ port, isLoopback, inode }) => [port, isLoopback, inode]);
  expect(found).toEqual([
    [80, false, "1"],
    [8080, true, "2"],
    [81, false, "4"],
    [82, true, "5"],
    [83, true, "6"],
  ]);
});

test("text that is no table holds no socket", () => {
  fc.assert(
    fc.property(fc.string(), (text) => parseSocketTable("UDP", text).length === 0),
    { seed: 1 },
  );
});
