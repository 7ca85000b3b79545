import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { runCampaign, SITES } from "./campaign.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    faults: { type: "string", default: "200" },
    only: { type: "string", multiple: true },
    except: { type: "string", multiple: true },
    seed: { type: "string", default: "1" },
    instance: { type: "string", default: "3" },
  },
});
const [faults, seed] = [Number(values.faults), Number(values.seed)];
const { only, except } = values;
const aborted = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]).then(() => {
  throw new Error("interrupted");
});

async function report(backend: string, instance: number): Promise<void> {
  const startMs = Date.now();
  const seconds = (): number => Math.round((Date.now() - startMs) / 1000);
  const progress = (line: string): void => console.error(`${seconds()} s, ${backend}: ${line}`);
  const outcome = await runCampaign({ backend, faults, only, except, aborted, seed, instance, progress });
  const { pods, interrupted, injected, violations, log } = outcome;
  const counts = `${faults} faults, ${pods} pods (${interrupted} interrupted), ${violations.length} violations`;
  console.log(`${backend}, seed ${seed}: ${counts}, in ${seconds()} s`, injected);
  if (violations.length === 0) return;
  const logFile = join(tmpdir(), `podferry-faults-${backend}-${seed}.log`);
  writeFileSync(logFile, log);
  console.log(`${violations.join("\n")}\npodferry's log is in ${logFile}`);
  process.exitCode = 1;
}

// Side by side, since a campaign mostly waits. Each has services of its own.
const backends = positionals.length > 0 ? positionals : Object.keys(SITES);
await Promise.all(
  backends.map((backend, index) =>
    report(backend, Number(values.instance) + index).catch((error: unknown) => {
      console.log(`${backend}: the campaign broke off: ${error}`);
      process.exitCode = 1;
    }),
  ),
);
// A campaign that was broken off may still be waiting for something.
process.exit();
