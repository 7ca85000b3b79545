// Stands in for a podferry that will be killed: starts the containers that it is given, and then idles.
import { createLocalRuntime } from "../../src/embedded.ts";

process.once("message", async ({ options, dir, specs }) => {
  const runtime = await createLocalRuntime({ ...options, sandboxDir: () => dir });
  for (const spec of specs) {
    process.send("starting");
    await runtime.start(spec);
  }
  process.send("started");
});
setInterval(() => {}, 1000);
