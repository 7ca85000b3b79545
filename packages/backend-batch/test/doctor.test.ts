import { labAvailable } from "@podferry/lab";
import { inFullMatrix } from "@podferry/testkit/matrix";
import { runDoctor } from "@podferry/testkit/test-provider";
import { describe, expect, test } from "vitest";
import { BACKENDS, labConfig, SPOOLING } from "./support/lab-backend.ts";

async function doctor(name, overrides) {
  const checks = await runDoctor(BACKENDS[name], await labConfig(name, overrides), { servesOthers: true });
  return Object.fromEntries(
    checks.map(({ name, result, detail, fix }) => [name, `${result}: ${detail}${fix ? `; ${fix}` : ""}`]),
  );
}

const matching = (pattern) => expect.stringMatching(pattern);

describe.runIf(labAvailable("batch doctor", "slurm", "htcondor")).concurrent("batch doctor", () => {
  test.each([
    ["slurm", "auto", {}, /^ok: the compute node sees/],
    ["htcondor", "auto", SPOOLING, /^ok: the compute node does not see/],
    ...inFullMatrix(
      ["slurm", "apptainer", {}, /^ok: the compute node sees/],
      ["htcondor", "auto", {}, /^ok: the compute node does not see/],
      ["htcondor", "bubblewrap", {}, /^ok: the compute node does not see/],
    ),
  ])("passes %s with %s", async (name, launcher, more, fileSystem) => {
    expect(await doctor(name, { launcher, ...more })).toEqual({
      ...(launcher !== "bubblewrap" && { limits: matching(/^ok: no cgroup is delegated/) }),
      ...(launcher === "auto" && { users: matching(/^ok: users are emulated/), FUSE: matching(/^ok/) }),
      ...(launcher === "auto" && name === "slurm" && { squashfs: matching(/^ok/) }),
      "pod network": matching(/^ok/),
      login: matching(/^ok: podlab on/),
      "work directory": matching(/^ok/),
      scheduler: `ok: ${name} answers`,
      "trial job": matching(/^ok: job [\d.]+ started a container and entered it/),
      "Node on the submit host": matching(/^ok: v\d+/),
      "Node in a job": matching(/^ok: v\d+/),
      launcher: matching(`^ok: ${launcher === "auto" ? "native" : launcher}: `),
      "shared file system": matching(fileSystem),
      "reaching in": matching(/^ok/),
    });
  });

  test("stops at a work directory that cannot be written", async () => {
    expect(await doctor("slurm", { workDir: "/etc/podferry" })).toEqual({
      login: matching(/^ok/),
      "work directory": matching(/^failed: .*Permission denied.*backend.workDir/),
    });
  });

  test("stops at a Node that cannot run on the submit host", async () => {
    const checks = await doctor("slurm", { nodePath: "/no/node" });
    expect(Object.entries(checks).at(-1)).toEqual([
      "Node on the submit host",
      matching(/^failed: .*cannot run \/no\/node.*backend.nodePath/s),
    ]);
  });

  test("names a launcher that the compute nodes lack", async () => {
    const checks = await doctor("slurm", { launcher: "apptainer", apptainer: { path: "/no/apptainer" } });
    expect(checks.launcher ?? JSON.stringify(checks)).toMatch(/^failed: .*not found.*backend.apptainer/);
  });

  test("names a work directory that is wrongly called shared", async () => {
    const { workDir } = await labConfig("htcondor");
    const checks = await doctor("htcondor", { workDir, sharedFileSystem: true });
    expect(checks["trial job"]).toMatch(/^failed: JobLaunchFailed.*shared backend.workDir/s);
  });
});
