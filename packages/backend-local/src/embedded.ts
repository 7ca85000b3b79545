/** For the job runner, which has no config to check and so should not load its schema. */
export { localCapabilities } from "./capabilities.ts";
export { inspectImagePath } from "./images/image-config.ts";
export type { LauncherName, LocalRuntimeOptions, LocatingImageStore } from "./options.ts";
export { createLocalRuntime } from "./runtime.ts";
