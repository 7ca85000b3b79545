import { labLogin, runLab, startLab } from "@podferry/lab";
import { htcondorBackend, slurmBackend } from "../../src/index.ts";

export const BACKENDS = { slurm: slurmBackend, htcondor: htcondorBackend };
export const SPOOLING = { remote: { schedd: "lab@localhost", pool: "127.0.0.1:24418" } };

/** The `backend` section for one of the lab's schedulers. Tests share a work directory, as a site's users would. */
export async function labConfig(name, overrides = {}) {
  const lab = await startLab(name);
  return {
    ssh: labLogin(lab),
    workDir: `${lab(overrides.sharedFileSystem ? "LAB_SSH_SHARED_WORKDIR" : "LAB_SSH_WORKDIR")}/podferry`,
    launcher: "bubblewrap",
    queryIntervalSeconds: 2,
    ...overrides,
  };
}

const LIST_JOBS = {
  slurm: "squeue --noheader --format='job %i %j %T'",
  htcondor: "condor_q -allusers -af ClusterId PodferryPod JobStatus | sed 's/^/job /'",
};

/** Jobs, processes and files at the site that belong to the pod. */
export async function leftoversOf(name, workDir, uid) {
  const script = `{ ${LIST_JOBS[name]}
    ps -e -ww -o args= | grep -v 'list leftovers'
    ls -d "$1"/jobs/*/* /dev/shm/* /tmp/podferry-*/pods/* "$1"/../../var/execute/*/podferry-*/pods/*
  } 2>/dev/null; : list leftovers`;
  const lines = await runLab(name, "run", "sh", "-c", script.replaceAll("\n", ";"), "sh", workDir);
  return lines.split("\n").filter((line) => line.includes(uid));
}
