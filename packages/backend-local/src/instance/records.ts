import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ContainerUser } from "@podferry/core";
import { parseReport, type Report } from "@podferry/launcher";
import { ifPresent, readTextIfPresent } from "@podferry/system/files";
import { ifPossible } from "@podferry/system/if-possible";
import type { ExecContext } from "../launchers/launcher.ts";
import type { LauncherName } from "../options.ts";
import type { ProcessId } from "../processes/process-tree.ts";

/** The format of an instance's whole directory. */
const VERSION = 1;

/** For podferry's compiled launcher. It removes a plan, which holds secrets, as soon as it has opened it. */
export const PLAN_FILE = "plan";
export const INNER_PLAN_FILE = "inner-plan";
export const REPORT_FILE = "report";

/** Names the one shim that may run an instance. */
export interface Claim extends ProcessId {
  readonly boot: string;
  readonly startedAtMs: number;
  readonly launcher: LauncherName;
  readonly stopSignal: NodeJS.Signals | number;
  readonly stdin: "none" | "open" | "once";
  readonly tty: boolean;
  readonly user?: ContainerUser;
  /** Each of its two streams is also copied to a directory of its own. */
  readonly splitsOutput?: boolean;
}

export function writeClaim(dir: string, claim: Claim): void {
  writeFileSync(join(dir, "claim"), `${JSON.stringify({ version: VERSION, ...claim })}\n`, { flag: "wx" });
}

export function readClaim(dir: string): Claim | undefined {
  const path = join(dir, "claim");
  const text = readTextIfPresent(path);
  if (text === undefined) return undefined;
  if (!text.endsWith("}\n")) {
    // Its writer died or ran out of space, so no shim accepted it.
    rmSync(path, { force: true });
    return undefined;
  }
  const claim = JSON.parse(text) as Claim & { readonly version: number };
  if (claim.version > VERSION) throw new Error(`${path} has format ${claim.version}, from a newer podferry`);
  return claim;
}

/** The shim overwrites these bytes, which it can do on a full disk. */
export function reserveExit(dir: string): void {
  writeFileSync(join(dir, "exit"), "    ");
}

export function readExit(dir: string): { readonly exitCode: number; readonly atMs: number } | undefined {
  const path = join(dir, "exit");
  const digits = readTextIfPresent(path)?.match(/^(\d+)\n/)?.[1];
  if (digits === undefined) return undefined;
  // Some shells report signal N as 256 + N.
  const exitCode = Number(digits) > 255 ? 128 + (Number(digits) % 128) : Number(digits);
  return { exitCode, atMs: Math.round(statSync(path).mtimeMs) };
}

/** Likewise. */
export function reserveReport(dir: string): void {
  writeFileSync(join(dir, REPORT_FILE), " ".repeat(2048));
}

/** Nothing under a launcher that makes none. */
export function readReport(dir: string): Report | undefined {
  const text = readTextIfPresent(join(dir, REPORT_FILE));
  return text === undefined ? undefined : parseReport(text);
}

export function writeStartError(dir: string, message: string): void {
  writeFileSync(join(dir, "start-error"), message);
}

export function readStartError(dir: string): { readonly message: string; readonly atMs: number } | undefined {
  const path = join(dir, "start-error");
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && { message: readFileSync(path, "utf8"), atMs: Math.round(stats.mtimeMs) };
}

/** For exec. It holds the container's secrets, so it is removed when the container ends. */
const EXEC_CONTEXT_FILE = "surroundings";

export function writeExecContext(dir: string, execContext: ExecContext): void {
  writeFileSync(join(dir, EXEC_CONTEXT_FILE), JSON.stringify(execContext), { mode: 0o600 });
}

export function readExecContext(dir: string): ExecContext | undefined {
  return ifPresent(() => JSON.parse(readFileSync(join(dir, EXEC_CONTEXT_FILE), "utf8")) as ExecContext);
}

/** Nothing if a power cut has torn the record. */
export function readProgram(dir: string): string | undefined {
  return ifPossible(() => readExecContext(dir)?.program);
}

export function removeExecContext(dir: string): void {
  for (const name of [EXEC_CONTEXT_FILE, PLAN_FILE, INNER_PLAN_FILE]) rmSync(join(dir, name), { force: true });
}
