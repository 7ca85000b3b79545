import { labAvailable, publicBusybox, runLab, startLab } from "@podferry/lab";
import { describe } from "vitest";
import { labConfig } from "./support/lab-backend.ts";
import { testPools } from "./support/pools.ts";
import { openRig } from "./support/rig.ts";

// The same tests run on Slurm at the site of several hosts, which `pnpm test:site` starts.
describe.runIf(labAvailable("pools", "htcondor", "images"))("a pool on HTCondor, through chirp", () => {
  const admin = (...command) => runLab("htcondor", "run", ...command);
  testPools({
    async open(keys) {
      const settings = { images: publicBusybox(await startLab("images")) };
      return openRig("htcondor", await labConfig("htcondor", { launcher: "auto", ...keys }), { settings });
    },
    cancel: (id) => admin("condor_rm", id),
    jobsOf: async (ids) =>
      (await admin("condor_q", "-allusers", "-af:j", "JobStatus")).split(/\s/).filter((id) => ids.includes(id)),
  });
});
