/** The host's part of a GPU: its device files, and the libraries that must match the kernel's driver. */
import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import type { Mount } from "@podferry/core";
import { ifPresent } from "@podferry/system/files";
import { findTool } from "../processes/find-command.ts";

/** CUDA's own images look here. */
const INSIDE = "/usr/local/nvidia";
const DEVICES = /^(nvidia.*|kfd|dri)$/;
const LIBRARIES = /^lib(cuda|cudadebugger|nvcuvid|nvoptix|nvidia-[\w-]+|\w+_nvidia)\.so(\.[\d.]+)?$/;
const PROGRAMS = ["nvidia-smi", "nvidia-debugdump", "nvidia-cuda-mps-control", "nvidia-cuda-mps-server"];
const PATIENCE_MS = 60_000;

interface GpuAccess {
  readonly devices: readonly string[];
  readonly mounts: readonly Mount[];
  readonly variables: Readonly<Record<string, string>>;
  /** Directories to add to the end of these variables. */
  readonly searchPaths: Readonly<Record<string, string>>;
}

export const NO_GPUS: GpuAccess = { devices: [], mounts: [], variables: {}, searchPaths: {} };

async function ask(program: string | undefined, ...args: readonly string[]): Promise<string> {
  if (!program) return "";
  const options = { timeout: PATIENCE_MS, maxBuffer: 2 ** 24 };
  return promisify(execFile)(program, args, options).then(
    ({ stdout }) => stdout,
    () => "",
  );
}

export function gpuDevices(): string[] {
  return readdirSync("/dev").flatMap((name) => (DEVICES.test(name) ? [`/dev/${name}`] : []));
}

/** `report` is that of `nvidia-smi -q`. Nothing unless each id is a whole GPU in it, by index or UUID. */
export function minorNumbersOf(ids: readonly string[], report: string): number[] | undefined {
  const gpus = report
    .split(/^GPU \S+$/m)
    .slice(1)
    .map((text) => ({
      uuid: /GPU UUID +: (\S+)/.exec(text)?.[1] ?? "",
      minor: Number(/Minor Number +: (\d+)/.exec(text)?.[1]),
    }));
  const minors = ids.map(
    (id) => (/^\d+$/.test(id) ? gpus[Number(id)] : gpus.find(({ uuid }) => uuid.startsWith(id)))?.minor ?? Number.NaN,
  );
  return minors.length > 0 && minors.every(Number.isInteger) ? minors : undefined;
}

async function driverLibraries(): Promise<Map<string, string>> {
  const cache = await ask(findTool("ldconfig") ?? findTool("/sbin/ldconfig"), "-p");
  const cached = [...cache.matchAll(/^\s*\S+ \(libc6,(?:x86-64|AArch64).*\) => (\/.*)$/gm)].map(
    ([, path = ""]) => path,
  );
  // A site may load its driver as a module. CUDA's stubs have the same names, and do nothing.
  const dirs = (process.env.LD_LIBRARY_PATH ?? "")
    .split(":")
    .filter((dir) => dir.startsWith("/") && basename(dir) !== "stubs");
  const loaded = dirs.flatMap((dir) => ifPresent(() => readdirSync(dir).map((name) => join(dir, name))) ?? []);
  const paths = [...loaded, ...cached].filter((path) => LIBRARIES.test(basename(path)) && existsSync(path));
  return new Map(paths.toReversed().map((path) => [basename(path), path]));
}

/** Where the ids can be tied to device files, the container has no others, and so counts its GPUs from 0. */
export async function gpuAccess(variables: Readonly<Record<string, string>>): Promise<GpuAccess> {
  const [report, libraries] = await Promise.all([ask(findTool("nvidia-smi"), "-q"), driverLibraries()]);
  const minors = minorNumbersOf(variables.CUDA_VISIBLE_DEVICES?.split(",") ?? [], report);
  const isOthers = (device: string): boolean => {
    const minor = /^\/dev\/nvidia(\d+)$/.exec(device)?.[1];
    return minors !== undefined && minor !== undefined && !minors.includes(Number(minor));
  };
  const files = [
    ...[...libraries].map(([name, source]) => ({ source, target: `${INSIDE}/lib64/${name}` })),
    ...PROGRAMS.flatMap((name) => findTool(name) ?? []).map((source) => ({
      source,
      target: `${INSIDE}/bin/${basename(source)}`,
    })),
  ];
  return {
    devices: gpuDevices().filter((device) => !isOthers(device)),
    mounts: files.map((file) => ({ ...file, readOnly: true })),
    variables: { ...variables, ...(minors && { CUDA_VISIBLE_DEVICES: minors.map((_, index) => index).join(",") }) },
    searchPaths: files.length > 0 ? { PATH: `${INSIDE}/bin`, LD_LIBRARY_PATH: `${INSIDE}/lib64` } : {},
  };
}
