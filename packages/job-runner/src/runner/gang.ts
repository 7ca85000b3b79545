import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, type PodInput } from "@podferry/core";
import { findOwnIp } from "@podferry/core/driver";
import { hostnamesOf } from "@podferry/core/resolve";
import { GANG_MEMBER_FAILED, type TransportKind } from "../protocol/job-directory.ts";
import { GangBarrier, type Member } from "./gang-barrier.ts";
import { claimPod, type HostedPod } from "./hosted-pod.ts";
import { JobHost } from "./job-host.ts";
import { JOB_LOG } from "./job-log.ts";
import { openPmix } from "./pmix.ts";
import { transportOf } from "./transport.ts";

const START_POLL_MS = 25;
const SLOW_POLL_MS = 1000;
/** As long as a sandbox waits for its address. */
const ADDRESS_PATIENCE_MS = 60_000;
/** Most programs notice a lost peer and exit with a better account than a signal would give. */
const OWN_EXIT_MS = 5000;

function memberOf(input: PodInput): Member {
  const { spec, metadata } = input.pod;
  const { hostnames } = hostnamesOf(input);
  const named = spec.subdomain && !spec.hostnameOverride ? `${hostnames.at(-1)}.${spec.subdomain}` : undefined;
  const partial = named ? [named, `${named}.${metadata.namespace}`, `${named}.${metadata.namespace}.svc`] : [];
  return { ip: spec.hostNetwork ? findOwnIp() : input.network?.cluster?.ip, hostnames: [...partial, ...hostnames] };
}

/** The names are in /etc/hosts, so they hold from the first moment, and on the machine's network too. */
function inGang(input: PodInput, members: readonly Member[], rank: number): PodInput {
  const { pod, serviceEnv } = input;
  const variables = {
    PODFERRY_GANG_RANK: String(rank),
    PODFERRY_GANG_SIZE: String(members.length),
    PODFERRY_GANG_PEERS: members.map(({ hostnames }) => hostnames[0]).join(),
    PODFERRY_GANG_LEADER: members[0]?.hostnames[0] ?? "",
  };
  const aliases = members.flatMap(({ ip, hostnames }) => (ip ? { ip, hostnames: [...hostnames] } : []));
  return {
    ...input,
    pod: { ...pod, spec: { ...pod.spec, hostAliases: [...(pod.spec.hostAliases ?? []), ...aliases] } },
    serviceEnv: { ...serviceEnv, ...variables },
  };
}

function stopFor(pod: HostedPod, message: string): void {
  pod.giveUp({ ...GANG_MEMBER_FAILED, message });
}

/** Returns when all are ready, or the pod is stopping, as it is once a member has failed or is overdue. */
async function awaitMembers(pod: HostedPod, barrier: GangBarrier, size: number): Promise<void> {
  const beganMs = Date.now();
  const patienceMs = (pod.desired.launch.startTimeoutSeconds ?? 0) * 1000;
  pod.showWaiting("GangStarting", `waiting for all ${size} members to be ready to start`);
  let isMarked = false;
  let cause = "";
  async function look(waitedMs: number): Promise<boolean> {
    const { input } = pod.desired;
    const { cluster } = input.network ?? {};
    const hasFailed = await barrier.hasFailed();
    if (!hasFailed && !isMarked && (!cluster || cluster.ip || waitedMs > ADDRESS_PATIENCE_MS)) {
      await barrier.markReady(memberOf(input));
      isMarked = true;
    }
    await barrier.readMembers(size);
    return hasFailed;
  }
  while (!pod.isStopping) {
    const waitedMs = Date.now() - beganMs;
    // A full quota passes.
    const hasFailed = await look(waitedMs).catch((error) => {
      cause = `: ${messageOf(error)}`;
    });
    const awaited = barrier.members.length;
    if (hasFailed) stopFor(pod, "another member of the gang could not start");
    else if (awaited === size) return;
    else if (waitedMs > patienceMs + ADDRESS_PATIENCE_MS)
      stopFor(pod, `member ${awaited} of the gang did not become ready${cause}`);
    else await sleep(Math.min(START_POLL_MS + waitedMs / 20, SLOW_POLL_MS));
  }
}

async function stopWithOthers(pod: HostedPod, barrier: GangBarrier): Promise<void> {
  do await sleep(SLOW_POLL_MS);
  while (!(await barrier.hasFailed().catch(() => false)));
  await sleep(OWN_EXIT_MS);
  stopFor(pod, "another member of the gang failed or was deleted");
}

/** One task of a gang's job. Any other exit code than 0 has Slurm kill all members at once, so it is the last resort. */
export async function runMember(kind: TransportKind, jobDir: string, uids: readonly string[]): Promise<number> {
  const { _CONDOR_PROCNO, SLURM_PROCID, SLURMD_NODENAME } = process.env;
  const rank = Number(_CONDOR_PROCNO ?? SLURM_PROCID);
  const transport = transportOf(kind, jobDir);
  const host = new JobHost(transport);
  const barrier = new GangBarrier(transport.open(basename(jobDir)), rank);
  const pod = await claimPod(transport.open(uids[rank] ?? ""), {
    reported: { host: _CONDOR_PROCNO ?? SLURMD_NODENAME },
    async ready(own) {
      const pmix = own.pod.spec.hostNetwork ? await openPmix(process.env) : {};
      await awaitMembers(own, barrier, uids.length);
      void stopWithOthers(own, barrier);
      void host.stopBeforeTimeLimit();
      return (input) => inGang({ ...input, serviceEnv: { ...input.serviceEnv, ...pmix } }, barrier.members, rank);
    },
  });
  const status = pod && (await host.run(pod));
  const isFailure = status?.phase !== "Succeeded" || pod?.isStopping;
  const marking = isFailure ? barrier.markFailed() : Promise.resolve();
  const exitCode = await marking.then(
    () => 0,
    (error) => {
      JOB_LOG.error({ error: messageOf(error) }, "cannot tell the gang that this member has failed");
      return 1;
    },
  );
  await host.close();
  return exitCode;
}
