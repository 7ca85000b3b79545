/** For the job runner, which has no config to check and so should not load its schema. */
export { localCapabilities } from "./capabilities.ts";
export { squashIfPossible } from "./images/squashfs-tools.ts";
export { launcherChecks } from "./launcher-checks.ts";
export { asksForHostPrograms, chooseLauncher } from "./launchers/choose-launcher.ts";
export type { ImageSource, LauncherName, LocalRuntimeOptions, PodShare } from "./options.ts";
export { FileOwner } from "./rootless/file-owner.ts";
export { findIdMap } from "./rootless/namespaces.ts";
export { createLocalRuntime } from "./runtime.ts";
