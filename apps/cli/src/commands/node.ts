import { SetupError } from "@podferry/core";
import type { Config } from "../config/load.ts";

export async function node(_config: Config): Promise<void> {
  throw new SetupError("this build has no node command", "use a later build");
}
