import type { Provider } from "@podferry/core";
import { FORMAT_VERSION, OUT_DIR, USAGE_FILE } from "../protocol/job-directory.ts";
import { type JobFiles, replaceJson } from "./job-files.ts";

const FIRST_DELAY_MS = 500;
/** As often as a kubelet measures. */
const LONGEST_DELAY_MS = 10_000;

/** Keeps the pod's usage in a file, since a remote exec into every job for `kubectl top` would flood the scheduler. */
export function publishUsage(provider: Provider, uid: string, files: JobFiles): { soon(): void; stop(): void } {
  let timer: NodeJS.Timeout | undefined;
  const publish = async (): Promise<void> => {
    const usage = (await provider.stats()).find((pod) => pod.uid === uid);
    if (usage) await replaceJson(files, `${OUT_DIR}/${USAGE_FILE}`, { version: FORMAT_VERSION, usage });
  };
  const schedule = (delayMs: number): void => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      // A figure that is lost is replaced by the next.
      publish().catch(() => {});
      schedule(Math.min(delayMs * 2, LONGEST_DELAY_MS));
    }, delayMs);
  };
  return { soon: () => schedule(FIRST_DELAY_MS), stop: () => clearTimeout(timer) };
}
