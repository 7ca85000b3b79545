// Starts the runner, whose bundle is a string in this file. Jobs that share the file share its compiled code.
import { compileCached } from "@podferry/system/code-cache";
import { originalOf } from "./protocol/job-directory.ts";

declare const BUILD_ID: string;
declare const BUNDLE: string;

const [role, transport] = process.argv.slice(2);
const cache = { file: `${originalOf(__filename)}.code-${process.version}-${process.arch}`, buildId: BUILD_ID };
compileCached(BUNDLE, __filename, cache, role === "run" && transport === "shared").runInThisContext()(require);
