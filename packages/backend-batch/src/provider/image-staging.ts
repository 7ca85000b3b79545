import { posix } from "node:path";
import { type Container, messageOf, type Pod } from "@podferry/core";
import { parseImageReference, rewriteImage } from "@podferry/core/image-reference";
import { retryDelayMs } from "@podferry/core/lifecycle";
import { containersOf } from "@podferry/core/spec";
import { AS_SIF, formatReference } from "@podferry/images";
import type { StagedImage } from "@podferry/job-runner/protocol";
import { planJob } from "../request/plan-job.ts";
import { isFormatOneJob } from "./launcher-choice.ts";
import type { PodRecord } from "./pod-record.ts";
import type { Site } from "./site.ts";

type Waiting = Record<string, { readonly reason: string; readonly message?: string }>;

/** How long a failure shows as itself, before it shows as the back-off that follows. */
const SHOW_FAILURE_MS = 1000;

export function unstagedContainers(pod: Pod, images: Readonly<Record<string, StagedImage>> = {}): Container[] {
  return containersOf(pod)
    .map(({ container }) => container)
    .filter(({ image = "" }) => !Object.hasOwn(images, image));
}

/** A directory or a CVMFS path is expected on the compute node, and so is a file whose name a submit file cannot hold. */
function shouldTransfer(path: string, others: readonly StagedImage[]): boolean {
  const clashes = others.some((other) => other.path !== path && posix.basename(other.path) === posix.basename(path));
  return /^[\w.+@=/-]+\.(sif|image)$/.test(path) && !path.startsWith("/cvmfs/") && !clashes;
}

/** Brings a pod's images to the submit host in the background, with the kubelet's back-off. */
export class ImageStaging {
  readonly #stopping = new AbortController();
  #failures = 0;
  #timer: NodeJS.Timeout | undefined;
  /** By container, why its image is not there. */
  waiting: Waiting = {};
  /** Whether each image has been tried, since the pod last changed. */
  hasTried = false;
  #triedDigest: string | undefined;
  #isBusy = false;

  constructor(
    private readonly site: Site,
    private readonly record: PodRecord,
    private readonly wake: () => void,
  ) {}

  /** Does nothing while an attempt is under way, or backing off from the same images. */
  advance(): void {
    const { digest } = this.record.facts;
    if (this.#isBusy || this.#triedDigest === digest || this.#stopping.signal.aborted) return;
    clearTimeout(this.#timer);
    [this.#isBusy, this.hasTried, this.#triedDigest] = [true, false, digest];
    void this.#attempt()
      .catch((error) => {
        const waiting = { reason: "ErrImagePull", message: messageOf(error) };
        return Object.fromEntries(this.#unstaged().map(({ name }) => [name, waiting]));
      })
      .then((waiting) => {
        [this.#isBusy, this.hasTried, this.waiting] = [false, true, waiting];
        if (Object.keys(waiting).length > 0 && !this.#stopping.signal.aborted) this.#backOff();
        this.wake();
      });
  }

  stop(): void {
    this.#stopping.abort();
    clearTimeout(this.#timer);
  }

  #unstaged(): Container[] {
    return unstagedContainers(this.record.pod, this.record.facts.images);
  }

  #backOff(): void {
    const delayMs = retryDelayMs(++this.#failures, this.site.context.settings);
    const showMs = Math.min(SHOW_FAILURE_MS, delayMs / 2);
    this.#timer = setTimeout(() => {
      for (const { name, image } of this.#unstaged()) {
        if (this.waiting[name]?.reason !== "ErrImagePull") continue;
        const message = `Back-off pulling image ${JSON.stringify(image)}`;
        this.record.announce({ type: "Normal", reason: "BackOff", message }, name);
        this.waiting[name] = {
          reason: "ImagePullBackOff",
          message: `${message}: ErrImagePull: ${this.waiting[name].message}`,
        };
      }
      this.wake();
      this.#timer = setTimeout(() => {
        this.#triedDigest = undefined;
        this.wake();
      }, delayMs - showMs);
    }, showMs);
  }

  async #attempt(): Promise<Waiting> {
    const { site, record } = this;
    const input = await record.readInput();
    const names = planJob(input.pod, site.config, site.scheduler.name).images;
    const waiting: Waiting = {};
    const found = new Map<string, StagedImage>();
    const nameOf = ({ name }: Container): string | undefined => {
      const reference =
        isFormatOneJob(record.facts) && parseImageReference(rewriteImage(names[name] ?? "", site.context.settings));
      return reference ? AS_SIF + formatReference(reference) : names[name];
    };
    const stage = async (container: Container): Promise<void> => {
      const result = await site.puller.ensure({
        input,
        container: { ...container, image: nameOf(container) },
        announce: (event) => record.announce(event, container.name),
        signal: this.#stopping.signal,
      });
      if (result.outcome === "waiting") waiting[container.name] = { reason: result.reason, message: result.message };
      else {
        const { files, ...image } = site.images.locate(result.info);
        const mountedLayers = files?.filter((name) => name.endsWith(".layer")).length ?? 1;
        found.set(container.image ?? "", site.route === "shared" ? { ...image, mountedLayers } : { ...image, files });
      }
    };
    await Promise.all(unstagedContainers(input.pod, record.facts.images).map(stage));
    if (found.size === 0 || this.#stopping.signal.aborted) return waiting;
    if (!record.facts.images) await record.change(({ images = {} }) => ({ images }));
    if (
      !(await site.images.hold(
        record.uid,
        [...found.values()].map(({ path }) => path),
      ))
    )
      throw new Error("an image was pruned just after it was found, and will be pulled again");
    await record.change(({ images = {}, revision, submitBegan }) => {
      const all = [...Object.values(images), ...found.values()];
      const travels = (path: string): boolean =>
        submitBegan
          ? all.some((image) => image.path === path && image.isTransferred)
          : site.route !== "shared" && shouldTransfer(path, all);
      const added = [...found].map(([name, image]) => [name, { ...image, isTransferred: travels(image.path) }]);
      return { images: { ...images, ...Object.fromEntries(added) }, revision: revision + 1 };
    });
    return waiting;
  }
}
