import { messageOf } from "@podferry/core";
import type { AgentApi } from "@podferry/job-runner/protocol";
import type { Link } from "@podferry/transport/link";
import { isGangId, poolOfArrayJob } from "../allocation/ids.ts";
import type { Registry, WholeSite } from "./whole-site.ts";

/** Removes the directories at the site that belong to no pod or job. */
export class Orphans {
  /** Nothing until the site has been asked. */
  #found: Set<string> | undefined;
  /** Slurm makes a job's directory again if it launches the job just as that is cancelled. */
  readonly #disowned = new Set<string>();

  constructor(
    private readonly site: WholeSite,
    private readonly registry: Registry,
  ) {}

  /** Whether the caller may yet bring a pod whose journal is lost. Any such pod may be in a gang. */
  isAwaited(id: string): boolean {
    const { awaitsPod } = this.site.context;
    if (!awaitsPod || !isGangId(id)) return awaitsPod?.(id) ?? false;
    return !this.#found || [...this.#found].some((uid) => !isGangId(uid) && !this.#isOwned(uid) && awaitsPod(uid));
  }

  async find(link: Link<AgentApi>): Promise<void> {
    this.#found = new Set((await link.call("list", null)).filter((id) => !this.registry.pods.has(id)));
    this.remove();
  }

  disown(id: string): void {
    this.#disowned.add(id);
  }

  /** `live` are the allocations whose job may still run. */
  remove(live?: ReadonlySet<string>): void {
    const { agent, context, pools, arrays } = this.site;
    const isNeeded = (id: string): boolean => this.isAwaited(id) || pools.owns(id) || arrays.owns(id);
    for (const id of this.#disowned) if (live?.has(id) === false && this.#disowned.delete(id)) this.#found?.add(id);
    for (const id of [...(this.#found ?? [])].filter((each) => !isNeeded(each))) {
      this.#found?.delete(id);
      this.registry
        .withPod(id, async () => this.#isOwned(id) || (await agent.link()).call("remove", id))
        .catch((error) =>
          context.log.warn({ uid: id, cause: messageOf(error) }, "cannot remove an orphan's directory"),
        );
    }
  }

  /** For the end of a run, whose state nobody will open again. */
  async removeArrays(): Promise<void> {
    const { agent, arrays } = this.site;
    const ids = [...(this.#found ?? []), ...this.#disowned].filter((id) => poolOfArrayJob(id) && !arrays.owns(id));
    await Promise.allSettled(ids.map(async (id) => (await agent.link()).call("remove", id)));
  }

  #isOwned(id: string): boolean {
    return this.registry.pods.has(id) || this.site.allocations.has(id);
  }
}
