import { randomBytes } from "node:crypto";
import { chmod, mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type LabTarget, runLab } from "@podferry/lab";
import { Cluster } from "@podferry/testkit/cluster";
import { waitUntil } from "@podferry/testkit/eventually";
import { TestNode } from "@podferry/testkit/test-node";
import { Dice } from "./dice.ts";
import { filesWithSecret, holdsSecret, pathsOfPods, pathsUnder, processesNaming } from "./leftovers.ts";
import { batchSite } from "./sites/batch.ts";
import { dockerSite } from "./sites/docker.ts";
import { interlinkSite } from "./sites/interlink.ts";
import { localSite } from "./sites/local.ts";
import type { Fault, Ground, Site } from "./sites/site.ts";
import { SmallDisk } from "./small-disk.ts";
import { Traffic } from "./traffic.ts";
import { SECRET_NAME } from "./workloads.ts";

export const SITES: Readonly<Record<string, (ground: Ground) => Promise<Site>>> = {
  local: localSite,
  docker: dockerSite,
  slurm: (ground) => batchSite("slurm", ground),
  htcondor: (ground) => batchSite("htcondor", ground),
  interlink: interlinkSite,
};

export interface Campaign {
  readonly backend: string;
  readonly faults: number;
  readonly seed: number;
  /** Which of the lab's private control planes to use, and restart. */
  readonly instance: number;
  readonly progress?: (line: string) => void;
}

export interface Outcome {
  readonly pods: number;
  readonly injected: Readonly<Record<string, number>>;
  readonly violations: readonly string[];
  /** Pods of which the backend's own service lost an exit. */
  readonly lostOutcomes: number;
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

function faultsOf({ controlPlane, disk, site, node }: Rig, traffic: Traffic, dice: Dice): [string, Fault][] {
  const kill: Fault = (meanwhile) => node.kill().then(meanwhile);
  return [
    ["kill podferry", kill],
    ["kill podferry", () => node.kill()],
    [
      "kill podferry mid-create",
      () =>
        traffic
          .create()
          .then(() => sleep(dice.below(300)))
          .then(() => node.kill()),
    ],
    ["tear the journals", (meanwhile) => kill(meanwhile).then(() => disk.tearJournals("node"))],
    ["fill the disk", (meanwhile) => disk.whileFull(meanwhile)],
    ["delete a pod mid-create", () => traffic.createAndDelete()],
    ["restart the API server", () => runLab(controlPlane, "restart-apiserver").then(() => {})],
    ...Object.entries(site.faults),
  ];
}

async function leftoversOf({ disk, site, tag }: Rig, uids: readonly string[], secret: string): Promise<string[]> {
  const paths = [disk.dir, ...site.remoteDirs].flatMap(pathsUnder);
  const inMemory = (await readdir("/dev/shm")).map((name) => join("/dev/shm", name));
  return [
    ...pathsOfPods([...paths, ...inMemory], uids),
    ...filesWithSecret(paths, secret),
    ...processesNaming([`echo ${tag} `, ...uids]),
    ...(await site.leftovers(uids)).map((name) => `${name} is left at the backend`),
  ];
}

async function wage(rig: Rig, { faults: count, seed, progress }: Campaign): Promise<Outcome> {
  const { node, site, disk, tag } = rig;
  const dice = new Dice(`faults/${seed}`);
  const secret = randomBytes(12).toString("hex");
  await node.cluster.api("POST", node.path("secrets"), {
    metadata: { name: SECRET_NAME },
    stringData: { key: secret },
  });
  const traffic = new Traffic(node, new Dice(`pods/${seed}`), site, tag);
  const faults = faultsOf(rig, traffic, dice);
  const injected: Record<string, number> = {};
  const noticed = new Set<string>();
  for (let round = 0; round < count; round++) {
    await traffic.makeRoom();
    await traffic.create();
    await sleep(dice.below(800));
    // Each kind comes once before chance takes over, so that a short run meets them all.
    const [name, fault] = faults[round] ?? dice.pick(faults);
    const outageMs = dice.below(20) === 0 ? LONG_OUTAGE_MS : dice.below(1500);
    progress?.(`${round + 1}/${count} ${name}`);
    await fault(() => traffic.create().then(() => sleep(outageMs)));
    if (name === site.lossyFault) traffic.expose();
    injected[name] = (injected[name] ?? 0) + 1;
    for (const leak of filesWithSecret(disk.journals(), secret)) noticed.add(leak);
    if (node.daemon.running) continue;
    // A killed process has no exit code.
    if ((await node.daemon.ended).exitCode !== null)
      noticed.add(`podferry exited by itself: ${node.daemon.output.slice(-500)}`);
    await node.start();
  }
  const unfinished = await traffic.finish();
  const leftovers = (): Promise<string[]> => leftoversOf(rig, traffic.uids, secret);
  await waitUntil("the clean-up", async () => (await leftovers()).length === 0).catch(() => {});
  if (holdsSecret(node.output, secret)) noticed.add("the secret is in podferry's log");
  const violations = [...unfinished, ...traffic.startViolations(), ...(await leftovers()), ...noticed];
  return { pods: traffic.uids.length, injected, violations, lostOutcomes: traffic.lostOutcomes, log: node.output };
}

/** Runs pods through `podferry node` on one backend while breaking things, and reports every promise that was broken. */
export async function runCampaign(campaign: Campaign): Promise<Outcome> {
  const openSite = SITES[campaign.backend];
  if (!openSite) throw new Error(`unknown backend ${campaign.backend}: use ${Object.keys(SITES).join(", ")}`);
  const controlPlane = { service: "cluster", instance: campaign.instance } as const;
  const tag = `faults-${randomBytes(4).toString("hex")}`;
  const dir = await mkdtemp(`/var/tmp/podferry-${tag}-`);
  const undo: (() => Promise<unknown>)[] = [];
  try {
    const disk = await SmallDisk.mount(join(dir, "disk"));
    undo.push(() => disk.unmount().then(() => rm(dir, { recursive: true, force: true })));
    const site = await openSite({ tag, dir, smallDir: disk.dir });
    undo.push(() => site.close());
    await mkdir(site.ledgerDir);
    await chmod(site.ledgerDir, 0o777);
    const config = {
      stateDir: join(disk.dir, "node"),
      backend: site.backend,
      images: site.images,
      security: { allowedHostPaths: [site.ledgerDir] },
    };
    const node = await TestNode.prepare({ cluster: await Cluster.start(controlPlane), config });
    undo.push(() => node.cleanUp());
    await node.start();
    return await wage({ controlPlane, disk, site, node, tag }, campaign);
  } finally {
    for (const step of undo.reverse())
      await step().catch((error: unknown) => campaign.progress?.(`clean-up failed: ${error}`));
  }
}
