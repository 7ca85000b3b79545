import { expect, test } from "vitest";
import { launchComplaint } from "./start-error.ts";

test.each([
  [127, "/usr/bin/./env: 'nope': No such file\n", "nope", "'nope': No such file"],
  [127, "env: 'nope': No such file\n", "nope", "'nope': No such file"],
  [126, "env: ‘/etc/passwd’: Permission denied\n", "/etc/passwd", "‘/etc/passwd’: Permission denied"],
  [127, "env: 'nope': No such file\n", "env", undefined],
  [127, "/usr/bin/env: 'python': No such file\n", "./script", undefined],
  [2, "env: 'nope': No such file\n", "nope", undefined],
])("exit %i after %j from %s", (exitCode, output, program, complaint) => {
  expect(launchComplaint(exitCode, output, program)).toBe(complaint);
});
