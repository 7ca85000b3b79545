/** Whether a new pod is taken on, and whether it shares a job. */
import type { Admission, PodInput } from "@podferry/core";
import { admit } from "@podferry/core/admission";
import { gangMarkOf } from "@podferry/core/spec";
import { arrayPool, isReservedId } from "../allocation/ids.ts";
import { type Allocation, isOver, vacancies } from "../allocation/state.ts";
import { type GangPlan, planGang } from "../request/plan-gang.ts";
import { planJob } from "../request/plan-job.ts";
import { choosePool, poolNamed, poolRequest } from "../request/plan-pool.ts";
import type { AllocationDriver } from "./allocation-driver.ts";
import type { WholeSite } from "./whole-site.ts";

interface Placement extends Admission {
  readonly gang?: GangPlan["gang"];
  /** One of the config's, or that of an array. */
  readonly pool?: string;
}

export function isGangOf(
  { gang, pods }: Allocation,
  { pod }: PodInput,
  planned: NonNullable<GangPlan["gang"]>,
): boolean {
  const isSame = gang?.name === planned.name && gang.scope === planned.scope && gang.size === planned.members;
  return isSame && pods[0]?.namespace === pod.metadata.namespace;
}

/** A PodGroup's pods beyond its minimum need not wait for any other. */
async function gangOf(site: WholeSite, given: PodInput): Promise<GangPlan> {
  const plan = planGang(given, gangMarkOf(given.pod) && (await site.machines.gangGap()));
  const { gang } = plan;
  const isWhole = ({ state }: AllocationDriver): boolean =>
    !!gang && isGangOf(state, given, gang) && !isOver(state) && vacancies(state) === 0;
  return gang?.isMinimum && [...site.allocations.values()].some(isWhole) ? { refusals: [], warnings: [] } : plan;
}

export async function place(site: WholeSite, given: PodInput): Promise<Placement> {
  const { config, scheduler } = site;
  const { pod, array } = given;
  const { uid, namespace } = pod.metadata;
  const refuse = (field: string, message: string): Placement => ({ refusals: [{ field, message }], warnings: [] });
  if (isReservedId(uid)) return refuse("metadata.uid", "must not begin with pool., gang. or array.");
  // Whether that can be honoured depends on the site.
  if (pod.spec.securityContext?.fsGroup !== undefined) await site.provision().catch(() => {});
  const plan = planJob(pod, config, scheduler.name);
  const ofGang = await gangOf(site, given);
  const { gang } = ofGang;
  const ofPool = choosePool(pod, config, plan, gang !== undefined);
  const verdicts = [admit(pod, site.capabilities(pod), site.context.settings), plan, ofGang, ofPool];
  const refusals = verdicts.flatMap((verdict) => verdict.refusals);
  if (refusals.length > 0) return { refusals, warnings: [] };

  const pool = poolNamed(config, ofPool.pool ?? "");
  const request = pool
    ? poolRequest(pool, config, scheduler.name, namespace)
    : { ...plan.request, tasks: gang?.members };
  const misfit = await site.machines.misfitOf(request);
  if (misfit) return refuse(pool ? `backend.pools.${ofPool.pool}` : "spec.containers[*].resources", misfit);

  const ofArray = array && !gangMarkOf(pod) && site.transport.kind !== "transfer" ? arrayPool(array.id) : undefined;
  return { refusals, warnings: verdicts.flatMap(({ warnings }) => warnings), gang, pool: ofPool.pool ?? ofArray };
}
