import { randomUUID } from "node:crypto";
import { labAvailable, runLab, startLab } from "@podferry/lab";
import { eventually } from "@podferry/testkit";
import { beforeAll, describe, expect, test } from "vitest";
import { onHost } from "./support/site-backend.ts";

const site = { service: "site", instance: 1 };
const asUser = (host, script) => runLab(site, "on", host, "su", "podlab", "-c", `cd; ${script}`);
const stateOf = async (id) => (await asUser("login", `sacct -nXP -o State -j ${id}`)).trim();

async function startJob(flags) {
  const id = (await asUser("login", `sbatch --parsable --no-requeue ${flags} --wrap 'sleep 600'`)).trim();
  await eventually(async () => expect(await stateOf(id)).toBe("RUNNING"));
  return id;
}

// The other suites here prove little unless the site is as hard as it claims to be.
describe.runIf(labAvailable("the lab's site", "site", "images"))("the lab's site", () => {
  let lab;
  beforeAll(async () => {
    [lab] = await Promise.all([startLab(site), startLab("images")]);
    return () => runLab(site, "down");
  });

  test("each host has its own name, network and /tmp, and only the login node reaches the registry", async () => {
    const script = "touch /tmp/of-$(hostname); ls /tmp/of-*; curl -so /dev/null 127.0.0.1:24500/v2/; echo $?";
    const seen = await Promise.all(["ctl", "login", "c1", "c2"].map((host) => onHost(site, host, script)));
    expect(seen).toEqual(["/tmp/of-ctl\n7\n", "/tmp/of-login\n0\n", "/tmp/of-c1\n7\n", "/tmp/of-c2\n7\n"]);
  });

  test("a host remembers for a while that a shared file was missing", async () => {
    const file = `${lab("LAB_SSH_WORKDIR")}/${randomUUID()}`;
    await expect(asUser("login", `cat ${file}`)).rejects.toThrow("No such file");
    await asUser("c1", `echo there >${file}`);
    expect(await asUser("c2", `cat ${file}`)).toBe("there\n");
    await expect(asUser("login", `cat ${file}`)).rejects.toThrow("No such file");
    await eventually(() => asUser("login", `rm ${file}`));
  });

  test("cgroups confine a job, and a QOS limits submits", async () => {
    await expect(asUser("login", "srun --mem=50M tail /dev/zero")).rejects.toThrow("oom_kill");
    await expect(asUser("login", "srun cat /dev/gpu0")).rejects.toThrow("not permitted");
    const submits = "for i in 1 2 3 4; do sbatch --hold --qos=short --wrap true; done";
    await expect(asUser("login", submits)).rejects.toThrow("QOSMaxSubmitJobPerUserLimit");
  });

  test("a job can be preempted", async () => {
    const id = await startJob("--nodelist=c2");
    await runLab(site, "preempt", "c2");
    await eventually(async () => expect(await stateOf(id)).toBe("PREEMPTED"));
  });

  test("a node's death ends its jobs, and it comes back with its /tmp", async () => {
    const id = await startJob("--nodelist=c1");
    await onHost(site, "c1", "touch /tmp/kept /dev/shm/lost");
    await runLab(site, "kill", "c1");
    await runLab(site, "revive", "c1");
    await eventually(async () => expect(await stateOf(id)).toBe("NODE_FAIL"));
    expect(await asUser("login", "srun --nodelist=c1 find /tmp/kept /dev/shm -type f")).toBe("/tmp/kept\n");
  });
});
