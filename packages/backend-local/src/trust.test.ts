import { expect, test } from "vitest";
import { localCapabilities } from "./capabilities.ts";
import { requireIsolation } from "./trust.ts";

test.each([
  ["plain", false, "isolates nothing"],
  ["bubblewrap", true, "runs as root"],
  ["apptainer", true, "runs as root"],
])("%s (root: %s) runs other people's pods only with trustPods", (launcher, root, problem) => {
  expect(() => requireIsolation(launcher, { trusted: false, root })).toThrow(problem);
  expect(() => requireIsolation(launcher, { trusted: true, root })).not.toThrow();
});

test("an ordinary user with namespaces needs no trust", () => {
  expect(() => requireIsolation("bubblewrap", { trusted: false, root: false })).not.toThrow();
  expect(localCapabilities("bubblewrap", { trusted: false }).supports).toContain("exec");
});

test("exec without a PID namespace needs trust", () => {
  const { supports, gaps } = localCapabilities("plain", { trusted: false });
  expect([supports.includes("exec"), gaps.exec.why]).toEqual([false, expect.stringContaining("trustPods")]);
  expect(localCapabilities("plain", { trusted: true }).supports).toContain("exec");
});
