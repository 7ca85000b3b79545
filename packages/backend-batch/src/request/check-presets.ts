import { messageOf } from "@podferry/core";
import type { z } from "zod";
import { readName } from "./annotation-values.ts";
import { readSbatchOptions, readSubmitCommands } from "./directives.ts";

interface Request {
  readonly partition?: string;
  readonly account?: string;
  readonly directives?: readonly string[];
}

interface Requests {
  readonly job: Request;
  readonly presets: Readonly<Record<string, Request>>;
  readonly pools: Readonly<Record<string, Request>>;
  readonly teams?: readonly { readonly job: Request }[];
}

type Check = (config: Requests, context: z.RefinementCtx) => void;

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
    const named = (["presets", "pools"] as const).flatMap((key) =>
      Object.entries(config[key]).map(([name, request]) => ({ at: [key, name], request })),
    );
    const ofTeams = (config.teams ?? []).map(({ job }, index) => ({ at: ["teams", index, "job"], request: job }));
    for (const { at, request } of [{ at: ["job"], request: config.job }, ...named, ...ofTeams]) {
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
