import { labLogin, runLab, startLab } from "@podferry/lab";

/** The Slurm `backend` section for the lab's site. `target` is "site", or a copy such as `{ service: "site", instance: 2 }`. */
export async function siteConfig(target = "site", overrides = {}) {
  const lab = await startLab(target);
  return { ssh: labLogin(lab), workDir: `${lab("LAB_SSH_WORKDIR")}/podferry`, queryIntervalSeconds: 2, ...overrides };
}

/** Runs a script as root on ctl, login, c1 or c2. */
export const onHost = (target, host, script, ...args) => runLab(target, "on", host, "sh", "-c", script, "sh", ...args);

// ctl sees the processes of every host, and each one's files through its first process.
const LIST = `squeue --noheader --format='job %i %j %T'
  ps -e -ww -o args=
  ls -d "$1"/jobs/*/*
  for host in /run/hosts/*; do (cd "/proc/$(cat "$host")/root" && find tmp dev/shm -maxdepth 4 -printf "\${host##*/}:/%p\\n"); done`;

/** Jobs, processes and files on any host that belong to the pod. */
export async function leftoversAtSite(target, workDir, uid) {
  const lines = await onHost(target, "ctl", `{ ${LIST}; } 2>/dev/null; :`, workDir);
  return lines.split("\n").filter((line) => line.includes(uid));
}
