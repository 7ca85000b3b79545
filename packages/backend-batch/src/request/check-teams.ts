import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";

interface Login {
  readonly ssh?: object;
  readonly workDir?: string;
}

interface Config extends Login {
  readonly presets: object;
  readonly pools: object;
  readonly teams?: readonly (Login & {
    readonly presets: readonly string[];
    readonly pool?: string;
    readonly pools: readonly string[];
  })[];
}

export function checkTeams(config: Config, context: z.RefinementCtx): void {
  const { teams = [] } = config;
  for (const [index, team] of teams.entries()) {
    const complain = (key: string, message: string): void =>
      context.addIssue({ code: "custom", path: ["teams", index, key], message });
    const lists = [
      ["presets", team.presets, "presets"],
      ["pool", team.pool === undefined ? [] : [team.pool], "pools"],
      ["pools", team.pools, "pools"],
    ] as const;
    for (const [key, names, section] of lists)
      for (const name of names.filter((each) => !Object.hasOwn(config[section], each)))
        complain(key, `names ${name}, which is not under backend.${section}; add it there, or remove it`);
    const isOthers = (other: Login): boolean =>
      other.workDir === team.workDir && !isDeepStrictEqual(other.ssh ?? config.ssh, team.ssh ?? config.ssh);
    if (team.ssh && !team.workDir) complain("workDir", "is required with ssh, since two users cannot share one");
    else if (team.workDir && [config, ...teams.slice(0, index)].some(isOthers))
      complain("workDir", "belongs to another login; give each its own");
  }
}
