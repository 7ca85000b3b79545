import { type Container, messageOf } from "@podferry/core";
import { parseImageReference, rewriteImage } from "@podferry/core/image-reference";
import { AS_SIF, formatReference } from "@podferry/images";
import type { StagedImage } from "@podferry/job-runner/protocol";
import { containerPath } from "../allocation/announcements.ts";
import type { Fact } from "../allocation/events.ts";
import { type Allocation, type LivePod, unstagedContainers, type Waiting } from "../allocation/state.ts";
import { planJob } from "../request/plan-job.ts";
import { readInput } from "./desired-state.ts";
import type { Site } from "./site.ts";

/** A directory or a CVMFS path is expected on the compute node, and so is a file whose name a submit file cannot hold. */
function canTransfer(path: string): boolean {
  return /^[\w.+@=/-]+\.(sif|image)$/.test(path) && !path.startsWith("/cvmfs/");
}

/** One attempt to bring a pod's missing images to the submit host. It never rejects. */
export async function pullImages(
  site: Site,
  { isFormatOne, pool }: Allocation,
  bound: LivePod,
  signal: AbortSignal,
  record: (fact: Fact) => Promise<void>,
): Promise<void> {
  const { uid, pod, digest } = bound;
  const containers = unstagedContainers(bound);
  const waiting = new Map<string, Waiting[string]>();
  const found = new Map<string, StagedImage>();

  async function stage(container: Container, name: string | undefined): Promise<void> {
    const reference = isFormatOne && parseImageReference(rewriteImage(name ?? "", site.context.settings));
    const fieldPath = containerPath(pod, container.name);
    const result = await site.puller.ensure({
      input: await readInput(site, uid),
      container: { ...container, image: reference ? AS_SIF + formatReference(reference) : name },
      announce: (event) => site.statuses.announce({ ...event, fieldPath, uid, atMs: Date.now() }),
      signal,
    });
    if (result.outcome === "waiting")
      return void waiting.set(container.name, { reason: result.reason, message: result.message });
    const { files, ...image } = site.images.locate(result.info);
    const mountedLayers = files?.filter((file) => file.endsWith(".layer")).length ?? 1;
    const way =
      site.transport.kind === "shared"
        ? { mountedLayers }
        : { files, isTransferred: pool === undefined && canTransfer(image.path) };
    found.set(container.image ?? "", { ...image, ...way });
  }

  try {
    const names = planJob(pod, site.config, site.scheduler.name).images;
    await Promise.all(containers.map((container) => stage(container, names[container.image ?? ""])));
    if (found.size > 0 && !signal.aborted) {
      // Holding them makes the pod's directory, which the journal must know of first.
      if (!bound.images) await record({ type: "imagesFound", uid, images: {} });
      if (signal.aborted) return;
      const paths = [...found.values()].map(({ path }) => path);
      if (!(await site.images.hold(uid, paths)))
        throw new Error("an image was pruned just after it was found, and will be pulled again");
      await record({ type: "imagesFound", uid, images: Object.fromEntries(found) });
    }
  } catch (error) {
    for (const { name } of containers) waiting.set(name, { reason: "ErrImagePull", message: messageOf(error) });
  }
  if (waiting.size > 0 && !signal.aborted)
    await record({ type: "pullFailed", uid, digest, waiting: Object.fromEntries(waiting) });
}
