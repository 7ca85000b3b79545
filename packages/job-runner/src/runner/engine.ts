import { createLocalRuntime, type ImageSource } from "@podferry/backend-local/runtime";
import type { Backend, ContainerRuntime, Pod, Provider } from "@podferry/core";
import { openBackend } from "@podferry/provider-kit";
import { launcherCopiedTo } from "../launcher-file.ts";
import type { DesiredState, StagedImage } from "../protocol/job-directory.ts";
import type { HostedPod } from "./hosted-pod.ts";
import { JOB_LOG } from "./job-log.ts";
import { copyingLogs } from "./log-copies.ts";
import { runtimeOptionsOf } from "./runtime-options.ts";
import type { Transport } from "./transport.ts";

type Pods = ReadonlyMap<string, HostedPod>;

/** Compute nodes are often offline: podferry has pulled each image, and says where it is. */
function stagedImages(among: () => readonly HostedPod[], transport: Transport): ImageSource {
  const named = (name: string): StagedImage[] =>
    among().flatMap(({ desired: { images } }) => (Object.hasOwn(images, name) && images[name]) || []);
  const staged = (name: string, id?: string): StagedImage => {
    const image = named(name).find(({ info }) => info.id === id) ?? named(name)[0];
    if (!image) throw new Error(`image ${JSON.stringify(name)} has not reached the site yet`);
    return image;
  };
  return {
    accepts: () => true,
    inspect: async (name) => named(name)[0]?.info,
    pull: async (name) => staged(name).info,
    locate: async ({ name, id }) => transport.locate(staged(name, id)),
  };
}

/** The same engine as on every other backend, on this machine's processes. A job's pods share launcher and settings. */
export function openEngine(
  stateDir: string,
  { settings, launch }: DesiredState,
  pods: Pods,
  transport: Transport,
): Promise<Provider> {
  const backend: Backend<undefined> = {
    apiVersion: 1,
    name: "job",
    async open(_, context) {
      const runtime = await createLocalRuntime({
        ...runtimeOptionsOf(launch, context),
        launcherFile: (architecture) => launcherCopiedTo(stateDir, architecture),
        onRouterAddress: (uid, address) => pods.get(uid)?.routerIsAt(address),
        shareOf: (uid) => pods.get(uid)?.share,
        images: stagedImages(() => [...pods.values()], transport),
      });
      const copying = { ...runtime, ...copyingLogs(runtime, (uid) => (pods.get(uid) as HostedPod).logs) };
      // A tag may have moved between two pods' pulls.
      const forPod = ({ metadata: { uid } }: Pod): ContainerRuntime => ({
        ...copying,
        images: runtime.images && stagedImages(() => [pods.get(uid) as HostedPod], transport),
      });
      return context.createProvider({ ...copying, forPod });
    },
  };
  return openBackend(backend, undefined, {
    stateDir,
    settings,
    log: JOB_LOG,
    servesOthers: !launch.trusted,
    lock: false,
    durable: false,
  });
}
