// The manual's whole-pod example, compiled against the built `podferry/backend` and run on a model of a site.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DEFAULT_SETTINGS, SILENT_LOGGER } from "@podferry/core";
import { openBackend } from "@podferry/provider-kit";
import { eventually, podOf, scratchDir } from "@podferry/testkit";
import { RunningCommand } from "@podferry/testkit/run-command";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";

const CHECKOUT = fileURLToPath(new URL("../../../", import.meta.url));
const project = mkdtempSync(join(tmpdir(), "podferry-whole-pods-"));

/** A container runs for ever if its image is `idle`, and otherwise has exited with 3. */
const SITE = `import type { PodInput } from "podferry/backend";
export const jobs = new Map<string, "submitted" | "killed">();
export async function submitOnce({ pod: { metadata, spec } }: PodInput) {
  if (!jobs.has(metadata.uid)) jobs.set(metadata.uid, "submitted");
  const stateOf = (image?: string) => (image === "idle" ? { running: {} } : { terminated: { exitCode: 3, containerID: "site://1" } });
  return spec.containers.map(({ name, image }) => ({ name, state: stateOf(image) }));
}
export const kill = async (uid: string) => void jobs.set(uid, "killed");
export const remove = async (uid: string) => void jobs.delete(uid);
export const logs = async () => (async function* () { yield Buffer.from("from the site\\n"); })();
export const health = async () => ({ reachable: true }) as const;
`;

beforeAll(() => {
  const manual = readFileSync(join(CHECKOUT, "docs/writing-a-backend.md"), "utf8");
  writeFileSync(join(project, "backend.ts"), /## Whole pods.*?```ts\n(.*?)```/s.exec(manual)[1]);
  writeFileSync(join(project, "site.ts"), SITE);
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  mkdirSync(join(project, "node_modules"));
  symlinkSync(CHECKOUT, join(project, "node_modules/podferry"));
  symlinkSync(join(CHECKOUT, "node_modules/@types"), join(project, "node_modules/@types"));
  const options = ["--strict", "--module", "nodenext", "--types", "node", "backend.ts"];
  execFileSync(join(CHECKOUT, "node_modules/.bin/tsc"), options, { cwd: project, stdio: "inherit" });
});

afterAll(() => rmSync(project, { recursive: true }));

test("podferry run shows a pod's log and passes on its failure", async () => {
  const spec = { restartPolicy: "Never", containers: [{ name: "app", image: "busybox" }] };
  const input = JSON.stringify({ apiVersion: "v1", kind: "Pod", metadata: { name: "whole" }, spec });
  const env = { XDG_STATE_HOME: scratchDir(), XDG_CONFIG_HOME: scratchDir() };
  const args = ["run", "--backend", "./backend.js", "-o", "json", "-"];
  const { stdout, stderr } = await new RunningCommand(args, { cwd: project, env, input }).ended;
  expect(stderr).toContain("[app] from the site");
  expect(JSON.parse(stdout).status).toMatchObject({
    phase: "Failed",
    containerStatuses: [{ state: { terminated: { exitCode: 3 } } }],
  });
});

test("pods and tombstones outlive a restart, and a pod is forgotten only after its end", async () => {
  const [{ default: backend }, { jobs }] = await Promise.all(
    ["backend.js", "site.js"].map((name) => import(join(project, name))),
  );
  const options = { stateDir: scratchDir(), settings: DEFAULT_SETTINGS, log: SILENT_LOGGER, servesOthers: false };
  const phases = [];
  const open = async () => {
    const provider = await openBackend(backend, {}, options);
    provider.watch(({ pod, pods }) => phases.push(...(pods ?? (pod ? [pod] : [])).map(({ status }) => status.phase)));
    return provider;
  };
  const inputOf = (uid, container) => ({
    pod: podOf({ uid, containers: [{ name: "app", image: "idle", ...container }] }),
  });

  const before = await open();
  const privileged = inputOf("refused", { securityContext: { privileged: true } });
  expect(await before.create(privileged)).toMatchObject({ outcome: "refused" });
  await before.delete("overtaken");
  await before.create(inputOf("kept"));
  await eventually(() => expect(phases).toEqual(["Pending", "Running"]));
  await before.close();

  const after = await open();
  onTestFinished(() => after.close());
  expect(await after.create(inputOf("kept"))).toEqual({ outcome: "accepted" });
  await expect(after.forget("kept")).rejects.toMatchObject({ kind: "bad-request" });
  await after.delete("kept");
  expect([phases, [...jobs]]).toEqual([["Pending", "Running", "Running", "Failed"], [["kept", "killed"]]]);
  const files = ["journal.jsonl", "input.json"].map((name) =>
    join(options.stateDir, "backend/registry/pods/kept", name),
  );
  expect(files.map(existsSync)).toEqual([true, false]);
  await after.forget("kept");
  for (const uid of ["kept", "overtaken"]) expect(await after.create(inputOf(uid))).toEqual({ outcome: "deleted" });
  expect(jobs.size).toBe(0);
});
