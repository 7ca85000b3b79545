import { randomBytes } from "node:crypto";
import { chmod, mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type LabTarget, runLab } from "@podferry/lab";
import { Cluster } from "@podferry/testkit/cluster";
import { waitUntil } from "@podferry/testkit/eventually";
import { TestNode } from "@podferry/testkit/test-node";
import { Dice } from "./dice.ts";
import { EVICTION_SECONDS, outlastEviction } from "./eviction.ts";
import { filesWithSecret, holdsSecret, pathsOfPods, pathsUnder, processesNaming } from "./leftovers.ts";
import { withSharing } from "./sites/batch.ts";
import { dockerSite } from "./sites/docker.ts";
import { htcondorSite } from "./sites/htcondor.ts";
import { interlinkSite } from "./sites/interlink.ts";
import { localSite } from "./sites/local.ts";
import type { Fault, Ground, Site } from "./sites/site.ts";
import { slurmSite } from "./sites/slurm.ts";
import { SmallDisk, whileFull } from "./small-disk.ts";
import { Traffic } from "./traffic.ts";
import { SECRET_NAME } from "./workloads.ts";

export const SITES: Readonly<Record<string, (ground: Ground) => Promise<Site>>> = {
  local: localSite,
  docker: dockerSite,
  slurm: slurmSite,
  htcondor: htcondorSite,
  interlink: interlinkSite,
  "slurm-shared": async (ground) => withSharing(await slurmSite(ground), ["pool", "pool", "gang"]),
  "htcondor-shared": async (ground) => withSharing(await htcondorSite(ground), ["pool"]),
};

export interface Campaign {
  readonly backend: string;
  /** Default: each kind once. */
  readonly faults?: number;
  /** Keeps to the kinds whose names contain one of these. */
  readonly only?: readonly string[];
  readonly except?: readonly string[];
  readonly seed: number;
  /** Which of the lab's private copies of the control plane and the scheduler to use, and break. */
  readonly instance: number;
  /** Rejects to break the campaign off, which then still cleans up. */
  readonly aborted?: Promise<never>;
  readonly progress?: (line: string) => void;
}

export interface Outcome {
  readonly pods: number;
  readonly injected: Readonly<Record<string, number>>;
  readonly violations: readonly string[];
  /** Pods that rightly failed, because their job was preempted or its node died. */
  readonly interrupted: number;
  readonly log: string;
}

interface Rig {
  readonly controlPlane: LabTarget;
  readonly disk: SmallDisk;
  readonly site: Site;
  readonly node: TestNode;
  readonly tag: string;
}

/** Longer than the ten seconds after which Slurm's clients give up on a submit that may still land. */
const LONG_OUTAGE_MS = 12_000;
/** Each takes ten seconds or so, and comes a quarter as often as the others. */
const SLOW_FAULTS = ["restart the API server", "stay away past eviction", "purge the work directory"];

type NamedFault = readonly [name: string, fault: Fault];

function faultsOf({ controlPlane, disk, site, node }: Rig, traffic: Traffic, dice: Dice): NamedFault[] {
  const killNow = (): Promise<void> => node.kill().then(() => traffic.tolerateOutageIfUnseen());
  const kill: Fault = (meanwhile) => killNow().then(meanwhile);
  return [
    ["kill podferry", kill],
    ["kill podferry", killNow],
    [
      "kill podferry mid-create",
      () =>
        traffic
          .create()
          .then(() => sleep(dice.below(300)))
          .then(killNow),
    ],
    ["tear the journals", (meanwhile) => kill(meanwhile).then(() => disk.tearJournals("node"))],
    ["fill the disk", (meanwhile) => whileFull(disk.dir, meanwhile)],
    ["delete a pod mid-create", () => traffic.createAndDelete()],
    ["restart the API server", () => runLab(controlPlane, "restart-apiserver").then(() => {})],
    ...Object.entries(site.faults),
    [
      "stay away past eviction",
      async () => {
        await traffic.untilTakenUp();
        await kill(() => outlastEviction(node));
      },
    ],
  ];
}

/** Each kind comes once before chance takes over, so that a short run meets them all. */
function scheduleOf(faults: readonly NamedFault[], campaign: Campaign, dice: Dice): NamedFault[] {
  const { faults: count, only = [""], except = [] } = campaign;
  const isAmong = (name: string, list: readonly string[]): boolean => list.some((words) => name.includes(words));
  const kinds = faults.filter(([name]) => isAmong(name, only) && !isAmong(name, except));
  if (kinds.length === 0) throw new Error(`there is no such fault: use ${faults.map(([name]) => name).join(", ")}`);
  const weighted = kinds.flatMap((kind) => (SLOW_FAULTS.includes(kind[0]) ? [kind] : [kind, kind, kind, kind]));
  return Array.from({ length: count ?? kinds.length }, (_, round) => kinds[round] ?? dice.pick(weighted));
}

async function leftoversOf(rig: Rig, traffic: Traffic, secret: string): Promise<string[]> {
  const { disk, site, tag } = rig;
  const { uids } = traffic;
  const paths = [disk.dir, ...site.remoteDirs()].flatMap(pathsUnder);
  const inMemory = (await readdir("/dev/shm")).map((name) => join("/dev/shm", name));
  const onNodes = (site.nodeDisks ?? []).flatMap(pathsUnder);
  const lost = ((await site.interruptions?.()) ?? []).filter(({ reason }) => reason === "JobNodeLost");
  const onLiveNodes = uids.filter((uid) => !lost.some((interruption) => traffic.wasIn(interruption, uid)));
  return [
    ...pathsOfPods([...paths, ...inMemory], uids),
    ...pathsOfPods(onNodes, onLiveNodes),
    ...filesWithSecret([...paths, ...onNodes], secret),
    ...processesNaming([`echo ${tag} `, ...uids]),
    ...(await site.leftovers(uids)).map((name) => `${name} is left at the backend`),
  ];
}

async function wage(rig: Rig, campaign: Campaign): Promise<Outcome> {
  const { seed, progress } = campaign;
  const { node, site, disk, tag } = rig;
  const dice = new Dice(`faults/${seed}`);
  const secret = randomBytes(12).toString("hex");
  await node.cluster.api("POST", node.path("secrets"), {
    metadata: { name: SECRET_NAME },
    stringData: { key: secret },
  });
  const traffic = new Traffic(node, new Dice(`pods/${seed}`), site, tag);
  const schedule = scheduleOf(faultsOf(rig, traffic, dice), campaign, dice);
  const injected: Record<string, number> = {};
  const noticed = new Set<string>();
  for (const [round, [name, fault]] of schedule.entries()) {
    await traffic.makeRoom();
    await traffic.create();
    await sleep(dice.below(800));
    const outageMs = dice.below(20) === 0 ? LONG_OUTAGE_MS : dice.below(1500);
    progress?.(`${round + 1}/${schedule.length} ${name}`);
    await fault(() => traffic.create().then(() => sleep(outageMs))).catch((error: unknown) =>
      noticed.add(`"${name}" failed: ${error}`),
    );
    traffic.noteFault(name);
    injected[name] = (injected[name] ?? 0) + 1;
    for (const leak of filesWithSecret(disk.journals(), secret)) noticed.add(leak);
    if (node.daemon.running) continue;
    // A killed process has no exit code.
    if ((await node.daemon.ended).exitCode !== null)
      noticed.add(`podferry exited by itself: ${node.daemon.output.slice(-500)}`);
    await node.start();
  }
  const unfinished = await traffic.finish();
  const leftovers = (): Promise<string[]> => leftoversOf(rig, traffic, secret);
  await waitUntil("the clean-up", async () => (await leftovers()).length === 0).catch(() => {});
  if (holdsSecret(node.output, secret)) noticed.add("the secret is in podferry's log");
  const { interrupted, violations: ofPods } = traffic.judge((await site.interruptions?.()) ?? []);
  const violations = [...ofPods, ...unfinished, ...(await leftovers()), ...noticed];
  return { pods: traffic.uids.length, injected, violations, interrupted, log: node.output };
}

/** Runs pods through `podferry node` on one backend while breaking things, and reports every promise that was broken. */
export async function runCampaign(campaign: Campaign): Promise<Outcome> {
  const openSite = SITES[campaign.backend];
  if (!openSite) throw new Error(`unknown backend ${campaign.backend}: use ${Object.keys(SITES).join(", ")}`);
  const { instance } = campaign;
  const controlPlane = { service: "cluster", instance, env: { LAB_EVICTION_SECONDS: `${EVICTION_SECONDS}` } } as const;
  const tag = `faults-${randomBytes(4).toString("hex")}`;
  const dir = await mkdtemp(`/var/tmp/podferry-${tag}-`);
  const undo: (() => Promise<unknown>)[] = [];
  try {
    const disk = await SmallDisk.mount(join(dir, "disk"));
    undo.push(() => disk.unmount().then(() => rm(dir, { recursive: true, force: true })));
    const site = await openSite({ instance, tag, dir, smallDir: disk.dir });
    undo.push(() => site.close());
    await mkdir(site.ledgerDir);
    await chmod(site.ledgerDir, 0o777);
    const config = {
      stateDir: join(disk.dir, "node"),
      backend: site.backend,
      images: site.images,
      security: { allowedHostPaths: [site.ledgerDir] },
    };
    await runLab(controlPlane, "down");
    undo.push(() => runLab(controlPlane, "down"));
    const node = await TestNode.prepare({ cluster: await Cluster.start(controlPlane), config });
    undo.push(() => node.cleanUp());
    await node.start();
    const outcome = wage({ controlPlane, disk, site, node, tag }, campaign);
    return await Promise.race([outcome, campaign.aborted ?? outcome]);
  } finally {
    for (const step of undo.reverse())
      await step().catch((error: unknown) => campaign.progress?.(`clean-up failed: ${error}`));
  }
}
