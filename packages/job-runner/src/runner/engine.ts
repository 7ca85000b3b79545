import { createLocalRuntime } from "@podferry/backend-local/runtime";
import {
  type Backend,
  type BackendContext,
  type ContainerRuntime,
  type ImageStore,
  type Logger,
  openBackend,
  type Provider,
  SetupError,
} from "@podferry/core";
import type { DesiredState, StagedImage } from "../protocol/job-directory.ts";
import { copyingLogs } from "./log-copies.ts";
import type { Route } from "./route.ts";

/** Compute nodes are often offline: podferry has pulled each image, and says where it is. */
function stagedImages(
  desired: () => DesiredState,
  route: Route,
  stateDir: string,
): ImageStore & { locate(name: string): Promise<string> } {
  const find = (name: string): StagedImage | undefined => {
    const { images } = desired();
    return Object.hasOwn(images, name) ? images[name] : undefined;
  };
  const staged = (name: string): StagedImage => {
    const image = find(name);
    if (!image) throw new Error(`image ${JSON.stringify(name)} has not reached the site yet`);
    return image;
  };
  return {
    accepts: () => true,
    inspect: async (name) => find(name)?.info,
    pull: async (name) => staged(name).info,
    locate: async (name) => route.locate(staged(name), stateDir),
  };
}

async function openRuntime(
  desired: () => DesiredState,
  route: Route,
  context: BackendContext,
): Promise<ContainerRuntime> {
  const { launcher, trusted, apptainerPath, apptainerOptions, hostDirectories = [] } = desired().launch;
  const binds = hostDirectories.flatMap((dir) => ["--bind", `${dir}:${dir}:ro`]);
  const options = {
    stateDir: context.stateDir,
    sandboxDir: context.sandboxDir,
    trusted,
    inJob: true,
    gpus: true,
    hostDirectories,
    apptainer: {
      command: apptainerPath,
      options: [...binds, ...apptainerOptions],
      images: stagedImages(desired, route, context.stateDir),
    },
  } as const;
  if (launcher !== "host") return createLocalRuntime({ ...options, launcher });
  try {
    return await createLocalRuntime({ ...options, launcher: "bubblewrap" });
  } catch (error) {
    if (!(error instanceof SetupError) || !trusted) throw error;
    return createLocalRuntime({ ...options, launcher: "plain" });
  }
}

/** The same engine as on every other backend, on this machine's processes. */
export function openEngine(
  stateDir: string,
  desired: () => DesiredState,
  route: Route,
  log: Logger,
): Promise<Provider> {
  const backend: Backend<undefined> = {
    apiVersion: 1,
    name: "job",
    async open(_, context) {
      const runtime = await openRuntime(desired, route, context);
      return context.createProvider({ ...runtime, ...copyingLogs(runtime, route.files, log) });
    },
  };
  const { settings, launch } = desired();
  return openBackend(backend, undefined, { stateDir, settings, log, servesOthers: !launch.trusted, lock: false });
}
