export type { ConformanceOptions } from "./contract/options.ts";
export { describeBackend } from "./describe-backend.ts";
