import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { type BackendContext, SetupError } from "@podferry/core";
import { cacheLimitsOf } from "@podferry/images";
import { imageKeys } from "@podferry/images/config-schema";
import { z } from "zod";
import { DEFAULT_LOG_LIMITS, LAUNCHERS, type LocalRuntimeOptions } from "./options.ts";

const MIB = 2 ** 20;
const texts = (meaning: string): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z.array(z.string().min(1)).default([]).describe(meaning);

export const localConfigSchema = z.strictObject({
  launcher: z
    .enum(["auto", ...LAUNCHERS])
    .default("auto")
    .describe("How containers are run. auto runs their images: natively, else through Apptainer."),
  hostDirectories: texts("Host directories, such as /cvmfs, that every container sees read-only."),
  ...imageKeys,
  apptainer: z
    .strictObject({
      command: z.string().min(1).default("apptainer").describe("The program's name or path."),
      options: texts("Added to apptainer exec. With any, auto takes Apptainer."),
      cacheDir: z
        .string()
        .min(1)
        .optional()
        .describe(
          "Where pulled images are kept, under every launcher. Default: ~/.cache/podferry/images for run, else backend/images in stateDir.",
        ),
      insecureRegistries: texts("Registries, as HOST:PORT, that may speak plain HTTP. One on loopback always may."),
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
  if (launcher === "native" && apptainer.options.length > 0)
    throw new SetupError(
      "backend.apptainer.options has no effect under the native launcher",
      "remove it; for --bind, use backend.hostDirectories",
    );
  // The state directory of `podferry run` lasts for one pod.
  const userCache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "podferry", "images");
  return {
    launcher,
    stateDir: context.stateDir,
    ownerId: context.ownerId,
    sandboxDir: (podUid) => context.sandboxDir(podUid),
    trusted: context.settings.security.trustPods,
    hostDirectories,
    subordinateIds: config.subordinateIds,
    cache: {
      dir: apptainer.cacheDir ? absolute(apptainer.cacheDir) : context.servesOthers ? undefined : userCache,
      insecureRegistries: apptainer.insecureRegistries,
      limits: cacheLimitsOf(config.imageCache),
    },
    imageDirectories: apptainer.imageDirectories.map(absolute),
    apptainer: {
      command: apptainer.command.includes("/") ? absolute(apptainer.command) : apptainer.command,
      options: apptainer.options,
    },
    logs: { maxFileBytes: logs.maxFileMiB * MIB, maxFiles: logs.maxFiles },
  };
}
