import { createLocalRuntime, type ImageSource } from "@podferry/backend-local/runtime";
import type { Backend, Logger, Provider } from "@podferry/core";
import { openBackend } from "@podferry/provider-kit";
import { type DesiredState, OUT_DIR, type StagedImage } from "../protocol/job-directory.ts";
import { copyingLogs } from "./log-copies.ts";
import type { Route } from "./route.ts";
import { runtimeOptionsOf } from "./runtime-options.ts";

/** Compute nodes are often offline: podferry has pulled each image, and says where it is. */
function stagedImages(desired: () => DesiredState, route: Route): ImageSource {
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
    locate: async ({ name }) => route.locate(staged(name)),
  };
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
      const runtime = await createLocalRuntime({
        ...runtimeOptionsOf(desired().launch, context),
        images: stagedImages(desired, route),
      });
      return context.createProvider({ ...runtime, ...copyingLogs(runtime, route.files, () => OUT_DIR, log) });
    },
  };
  const { settings, launch } = desired();
  return openBackend(backend, undefined, {
    stateDir,
    settings,
    log,
    servesOthers: !launch.trusted,
    lock: false,
    durable: false,
  });
}
