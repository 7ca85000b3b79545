import { createLocalRuntime, type ImageSource } from "@podferry/backend-local/runtime";
import type { Backend, Provider } from "@podferry/core";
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
function stagedImages(pods: Pods, transport: Transport): ImageSource {
  const find = (name: string): StagedImage | undefined =>
    [...pods.values()].find(({ desired }) => Object.hasOwn(desired.images, name))?.desired.images[name];
  const staged = (name: string): StagedImage => {
    const image = find(name);
    if (!image) throw new Error(`image ${JSON.stringify(name)} has not reached the site yet`);
    return image;
  };
  return {
    accepts: () => true,
    inspect: async (name) => find(name)?.info,
    pull: async (name) => staged(name).info,
    locate: async ({ name }) => transport.locate(staged(name)),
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
        onRouterAddress(address) {
          for (const pod of pods.values()) pod.routerIsAt(address);
        },
        images: stagedImages(pods, transport),
      });
      return context.createProvider({
        ...runtime,
        ...copyingLogs(runtime, (uid) => (pods.get(uid) as HostedPod).logs),
      });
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
