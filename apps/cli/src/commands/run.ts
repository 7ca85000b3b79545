import { loadConfig } from "../config/load.ts";
import { EXIT } from "../exit.ts";
import type { OutputOptions } from "../print/output.ts";
import { loadPods } from "../run/input.ts";
import { provisionClaims } from "../runs/claims.ts";

export interface RunOptions extends OutputOptions {
  readonly config?: string;
  readonly backend?: string;
  readonly detach?: boolean;
  readonly dryRun?: boolean;
  readonly rm?: boolean;
}

export async function run(paths: readonly string[], options: RunOptions): Promise<number> {
  const config = await loadConfig(options.config, options.backend);
  const files = await loadPods(paths);
  const namespace = files.pods[0]?.pod.metadata.namespace ?? "";
  const claims = await provisionClaims(config, namespace, files.claims, { isDryRun: options.dryRun });
  if (options.dryRun)
    return (await import("../run/dry-run.ts")).dryRun(config, files, claims).then(() => EXIT.succeeded);
  if (options.detach) return (await import("../run/detach.ts")).runDetached(config, files, claims);
  return (await import("../run/foreground.ts")).runInForeground(config, files, claims, options);
}
