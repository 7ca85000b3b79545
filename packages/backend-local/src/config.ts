import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { type BackendContext, SetupError } from "@podferry/core";
import { z } from "zod";
import { DEFAULT_LOG_LIMITS, LAUNCHERS, type LocalRuntimeOptions } from "./options.ts";

const MIB = 2 ** 20;
const texts = (meaning: string): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z.array(z.string().min(1)).default([]).describe(meaning);

export const localConfigSchema = z.strictObject({
  launcher: z
    .enum(["auto", ...LAUNCHERS])
    .default("auto")
    .describe("How containers are run. auto takes Apptainer if it is installed, else bubblewrap, else plain."),
  hostDirectories: texts("Host directories that bubblewrap containers see read-only, besides the system's."),
  apptainer: z
    .strictObject({
      command: z.string().min(1).default("apptainer").describe("The program's name or path."),
      options: texts("Added to apptainer exec, such as [--bind, /cvmfs]."),
      cacheDir: z.string().min(1).optional().describe("Where pulled images are kept."),
      insecureRegistries: texts("Registries, as HOST:PORT, that are reached over plain HTTP."),
      imageDirectories: texts("Where other people's pods may name a .sif file or a directory as their image."),
    })
    .prefault({}),
  logs: z
    .strictObject({
      maxFileMiB: z
        .int()
        .min(1)
        .default(DEFAULT_LOG_LIMITS.maxFileBytes / MIB)
        .describe("The size at which a container's log moves on to a new file."),
      maxFiles: z.int().min(2).default(DEFAULT_LOG_LIMITS.maxFiles).describe("How many of those files are kept."),
    })
    .prefault({}),
});

export type LocalConfig = z.output<typeof localConfigSchema>;

export function runtimeOptionsOf(config: LocalConfig, context: BackendContext): LocalRuntimeOptions {
  const { launcher, apptainer, logs } = config;
  const absolute = (path: string): string => context.resolvePath(path);
  const hostDirectories = config.hostDirectories.map(absolute);
  const missing = hostDirectories.find((path) => !existsSync(path));
  if (missing) throw new SetupError(`backend.hostDirectories: ${missing} does not exist`, "create it, or remove it");
  // The state directory of `podferry run` lasts for one pod.
  const userCache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "podferry", "images");
  return {
    launcher,
    stateDir: context.stateDir,
    sandboxDir: (podUid) => context.sandboxDir(podUid),
    trusted: !context.servesOthers || context.settings.security.trustPods,
    hostDirectories,
    apptainer: {
      ...apptainer,
      command: apptainer.command.includes("/") ? absolute(apptainer.command) : apptainer.command,
      cacheDir: apptainer.cacheDir ? absolute(apptainer.cacheDir) : context.servesOthers ? undefined : userCache,
      imageDirectories: apptainer.imageDirectories.map(absolute),
    },
    logs: { maxFileBytes: logs.maxFileMiB * MIB, maxFiles: logs.maxFiles },
  };
}
