import { messageOf } from "@podferry/core";
import type { z } from "zod";
import { readName } from "./annotation-values.ts";
import { readSbatchOptions, readSubmitCommands } from "./directives.ts";

interface Request {
  readonly partition?: string;
  readonly account?: string;
  readonly directives?: readonly string[];
}

type Check = (config: { job: Request; presets: Record<string, Request> }, context: z.RefinementCtx) => void;

/** Finds a bad directive when the config is read, and not when the first pod uses it. */
export function checkPresets(scheduler: "slurm" | "htcondor"): Check {
  const readDirectives = scheduler === "slurm" ? readSbatchOptions : readSubmitCommands;
  return (config, context) => {
    const attempt = (path: (string | number)[], check: () => void): void => {
      try {
        check();
      } catch (error) {
        context.addIssue({ code: "custom", path, message: messageOf(error) });
      }
    };
    const presets = Object.entries(config.presets).map(([name, request]) => ({ at: ["presets", name], request }));
    for (const { at, request } of [{ at: ["job"], request: config.job }, ...presets]) {
      attempt([...at, "account"], () => request.account && readName(request.account));
      attempt([...at, "partition"], () => {
        if (request.partition && scheduler !== "slurm") throw new Error("has no meaning for HTCondor; remove it");
      });
      for (const [index, text] of (request.directives ?? []).entries()) {
        attempt([...at, "directives", index], () => {
          const [ours] = readDirectives(text, "config").dropped;
          if (ours) throw new Error(`has ${ours}, which podferry must set itself; remove it`);
        });
      }
    }
  };
}
