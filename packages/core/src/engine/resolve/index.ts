export { environmentOf } from "./environment.ts";
export { hostnamesOf, securityOf } from "./identity.ts";
export { isWithin } from "./paths.ts";
export { missingObjects, referencedObjects } from "./references.ts";
export { resolvConfOf } from "./resolv-conf.ts";
export { contestedSubPaths } from "./sub-paths.ts";
export { volumeFiles } from "./volume-files.ts";
