import { serveRun } from "./socket.ts";
import type { Supervisor } from "./supervisor.ts";

/** Resolves when the run has ended, and only its results are left. */
export async function supervise(supervisor: Supervisor): Promise<void> {
  const stopServing = await serveRun(supervisor);
  try {
    await supervisor.run();
    await supervisor.dir.tidy(supervisor.state);
  } finally {
    await stopServing();
  }
  // A delete may have come meanwhile.
  if (supervisor.dir.readDefinition()) await supervisor.dir.tidy(supervisor.state);
}
