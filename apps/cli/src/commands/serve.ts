import { SetupError } from "@podferry/core";
import type { Config } from "../config/load.ts";

export async function serve(_config: Config): Promise<void> {
  throw new SetupError("this build has no serve command", "use a later build");
}
