import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { constants } from "node:os";
import { join } from "node:path";
import type { ImageInfo } from "@podferry/core";
import type { ImageCommand } from "../launchers/container-process.ts";
import { readSif } from "./sif.ts";

interface ImageConfig extends ImageCommand {
  /** Only the variables that Apptainer would not set. */
  readonly env: Readonly<Record<string, string>>;
  readonly workingDir?: string;
  readonly stopSignal?: NodeJS.Signals | number;
}

const RUNSCRIPT = "/.singularity.d/runscript";

function strings(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === "string") : [];
}

function signalOf(value: unknown): NodeJS.Signals | number | undefined {
  const text = typeof value === "string" ? value.toUpperCase() : "";
  if (/^[1-9]\d?$/.test(text)) return Number(text);
  const name = text.startsWith("SIG") ? text : `SIG${text}`;
  return name in constants.signals ? (name as NodeJS.Signals) : undefined;
}

export function parseOciConfig(json: string): ImageConfig {
  const { Entrypoint, Cmd, Env, WorkingDir, StopSignal } = (JSON.parse(json) ?? {}) as Record<string, unknown>;
  const variables = strings(Env).flatMap((entry) => {
    const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(entry) ?? [];
    return name === undefined || (name !== "HOME" && /^[A-Za-z_]\w*$/.test(name)) ? [] : [[name, value]];
  });
  return {
    entrypoint: strings(Entrypoint),
    cmd: strings(Cmd),
    env: Object.fromEntries(variables),
    workingDir: typeof WorkingDir === "string" ? WorkingDir : undefined,
    stopSignal: signalOf(StopSignal),
  };
}

/** An image that keeps no OCI configuration has its run script for an entrypoint. */
export async function readImageConfig(path: string): Promise<ImageConfig> {
  const isDirectory = (await stat(path)).isDirectory();
  const ociConfig = isDirectory ? undefined : (await readSif(path)).ociConfig;
  if (ociConfig !== undefined) return parseOciConfig(ociConfig);
  return { entrypoint: isDirectory && !existsSync(join(path, RUNSCRIPT)) ? [] : [RUNSCRIPT], cmd: [], env: {} };
}

/** Describes a `.sif` file or an unpacked directory. */
export async function inspectImagePath(path: string): Promise<ImageInfo | undefined> {
  if (!existsSync(path)) return undefined;
  const stats = await stat(path);
  if (stats.isDirectory()) return { id: `file://${path}` };
  if (!stats.isFile()) throw new Error(`${path} is neither a SIF image nor a directory`);
  return { id: `sif:${(await readSif(path)).id}`, sizeBytes: stats.size };
}
