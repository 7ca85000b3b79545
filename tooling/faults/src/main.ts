import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { runLab } from "@podferry/lab";
import { runCampaign, SITES } from "./campaign.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { faults: { type: "string" }, seed: { type: "string" }, instance: { type: "string" } },
});
const [faults, seed, instance] = [Number(values.faults ?? 200), Number(values.seed ?? 1), Number(values.instance ?? 6)];

for (const backend of positionals.length > 0 ? positionals : Object.keys(SITES)) {
  const progress = (line: string): void => console.error(`${backend}: ${line}`);
  const { pods, injected, violations, lostOutcomes, log } = await runCampaign({
    backend,
    faults,
    seed,
    instance,
    progress,
  });
  console.log(`${backend}, seed ${seed}: ${faults} faults, ${pods} pods, ${violations.length} violations`, injected);
  if (lostOutcomes > 0) console.log(`the backend's own service lost an exit in ${lostOutcomes} pods`);
  if (violations.length === 0) continue;
  const logFile = join(tmpdir(), `podferry-faults-${backend}-${seed}.log`);
  writeFileSync(logFile, log);
  console.log(`${violations.join("\n")}\npodferry's log is in ${logFile}`);
  process.exitCode = 1;
}
await runLab({ service: "cluster", instance }, "down");
