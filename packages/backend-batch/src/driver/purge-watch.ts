import { messageOf, ProviderError } from "@podferry/core";
import { isWithin } from "@podferry/core/resolve";
import { REVISION_FILE } from "@podferry/job-runner/protocol";
import { isSubmitted, livePods } from "../allocation/state.ts";
import { imageDirOf } from "../images/site-images.ts";
import type { WholeSite } from "./whole-site.ts";

const INTERVAL_MS = 2000;
/** A purge that has taken the programs may still be at work on the rest. */
const WARY_MS = 30_000;

/** Finds what a site's purge has taken from the work directory: the programs at once, the pods' files at each query. */
export class PurgeWatch {
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;
  #wasPurged = false;
  #podsDueMs = 0;
  #waryUntilMs = 0;

  constructor(private readonly site: WholeSite) {
    void this.#tick();
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  async #tick(): Promise<void> {
    await this.#look().catch((error) => {
      this.#podsDueMs = 0;
      this.site.context.log.debug({ cause: messageOf(error) }, "cannot check the work directory");
    });
    if (!this.#isClosed) this.#timer = setTimeout(() => this.#tick(), INTERVAL_MS);
  }

  async #look(): Promise<void> {
    const { agent, provision, config, jobsDir } = this.site;
    const link = await agent.link();
    if ((await link.call("missing", agent.programs)).length > 0) {
      this.#wasPurged = true;
      // The agent must end first: some file systems cannot replace a purged file that is open. A new connection uploads them.
      return link.fail(new ProviderError("unavailable", `${config.workDir} has been purged, and is being restored`));
    }
    // Now and then this touches the programs.
    await provision();
    if (this.#wasPurged) this.#waryUntilMs = Date.now() + WARY_MS;
    this.#wasPurged = false;
    if (Date.now() < this.#podsDueMs && Date.now() > this.#waryUntilMs) return;
    this.#podsDueMs = Date.now() + config.queryIntervalSeconds * 1000;
    const needs = [...this.site.allocations.values()].flatMap((driver) =>
      livePods(driver.state).map(({ uid, images = {} }) => ({
        driver,
        uid,
        revision: isSubmitted(driver.state) ? [`${jobsDir}/${uid}/${REVISION_FILE}`] : [],
        images: Object.values(images)
          .map(({ path }) => path)
          .filter((path) => isWithin(imageDirOf(config), path)),
      })),
    );
    const paths = new Set(needs.flatMap(({ revision, images }) => [...revision, ...images]));
    const missing = new Set(await link.call("missing", [...paths]));
    for (const { driver, uid, revision, images } of needs) {
      if (revision.some((path) => missing.has(path))) driver.observe({ type: "directoryPurged" });
      const lost = images.filter((path) => missing.has(path));
      if (lost.length > 0) driver.observe({ type: "imagesPurged", uid, paths: lost });
    }
  }
}
