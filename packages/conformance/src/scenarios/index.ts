import { environment } from "./environment.ts";
import { imageCommands } from "./image-commands.ts";
import { imageFiles } from "./image-files.ts";
import { imageSignals } from "./image-signals.ts";
import { imageUsers } from "./image-users.ts";
import { images } from "./images.ts";
import { isolation } from "./isolation.ts";
import { network } from "./network.ts";
import { order } from "./order.ts";
import { output } from "./output.ts";
import { probes } from "./probes.ts";
import { restarts } from "./restarts.ts";
import type { Scenarios } from "./scenario.ts";
import { sessions } from "./sessions.ts";
import { sidecars } from "./sidecars.ts";
import { stopping } from "./stopping.ts";
import { volumes } from "./volumes.ts";

/** Roughly the slowest first, so that the last few do not run alone. */
export const SCENARIOS: Scenarios = {
  ...imageSignals,
  ...sidecars,
  ...probes,
  ...restarts,
  ...stopping,
  ...order,
  ...output,
  ...sessions,
  ...images,
  ...imageCommands,
  ...imageUsers,
  ...imageFiles,
  ...volumes,
  ...environment,
  ...isolation,
  ...network,
};
