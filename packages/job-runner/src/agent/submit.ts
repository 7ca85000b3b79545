import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync, rmSync } from "node:fs";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, unlessMissing } from "@podferry/system/files";
import type { SubmitReply, SubmitRequest } from "../protocol/apis.ts";
import { isListed } from "./listing.ts";

const CLAIM = /^submit\.(\d+)$/;
/** After this a command that is still running is reported as unresolved, and left to run. */
const PATIENCE_MS = 60_000;
/** Of a command that an earlier agent started, only the files tell. */
const ADOPTED_PATIENCE_MS = 5_000;

const claimPath = (dir: string, attempt: number): string => join(dir, `submit.${attempt}`);

/** 0 if there has been none. */
export async function latestAttempt(dir: string): Promise<number> {
  const names = (await unlessMissing(readdir(dir))) ?? [];
  return Math.max(0, ...names.map((name) => Number(CLAIM.exec(name)?.[1] ?? 0)));
}

async function resultOf(claim: string, exitCode: number): Promise<SubmitReply["result"]> {
  const read = async (name: string): Promise<string> =>
    (await unlessMissing(readFile(join(claim, name), "utf8"))) ?? "";
  return { exitCode, stdout: await read("stdout"), stderr: await read("stderr") };
}

export async function readSubmit(dir: string, attempt: number): Promise<SubmitReply> {
  const claim = claimPath(dir, attempt);
  const exit = join(claim, "exit");
  const code = (await isListed(exit)) ? await unlessMissing(readFile(exit, "utf8")) : undefined;
  return code?.endsWith("\n") ? { attempt, result: await resultOf(claim, Number(code)) } : { attempt };
}

async function adopt(dir: string, attempt: number): Promise<SubmitReply> {
  for (const giveUpMs = Date.now() + ADOPTED_PATIENCE_MS; ; await sleep(100)) {
    const reply = await readSubmit(dir, attempt);
    if (reply.result || Date.now() >= giveUpMs) return reply;
  }
}

/** Synchronous, so that a lost connection cannot end the agent between the claim and the command. */
function claimAndStart(dir: string, claim: string, command: string): Promise<number | undefined> {
  mkdirSync(claim);
  const outputs: number[] = [];
  const release = (error: unknown): never => {
    rmSync(claim, { recursive: true, force: true });
    throw error;
  };
  try {
    for (const name of ["stdout", "stderr"]) outputs.push(openSync(join(claim, name), "w"));
    const script = '(eval "$1"); code=$?; echo $code >"$2/exit"; exit $code';
    const child = spawn("sh", ["-c", script, "sh", command, claim], {
      cwd: dir,
      detached: true,
      stdio: ["ignore", ...outputs],
    });
    return once(child, "exit").then(([code]) => code ?? undefined, release);
  } catch (error) {
    return release(error);
  } finally {
    for (const descriptor of outputs) closeSync(descriptor);
  }
}

/**
 * Runs the command at most once for each attempt. It outlives the connection and records its outcome in the claim, so
 * whoever asks again learns that outcome instead of submitting a second job.
 */
export async function submitOnce(
  dir: string,
  request: Omit<SubmitRequest, "id" | "pods" | "programs">,
): Promise<SubmitReply> {
  const latest = await latestAttempt(dir);
  if (latest > request.afterAttempt) return adopt(dir, latest);
  for (const [name, text] of Object.entries(request.files)) await writeFile(join(dir, name), text, { mode: 0o700 });
  await rm(claimPath(dir, latest - 1), { recursive: true, force: true });

  const attempt = request.afterAttempt + 1;
  const claim = claimPath(dir, attempt);
  const patience = new AbortController();
  try {
    const exitCode = await Promise.race([
      claimAndStart(dir, claim, request.command),
      sleep(PATIENCE_MS, undefined, { signal: patience.signal }),
    ]);
    return exitCode === undefined ? { attempt } : { attempt, result: await resultOf(claim, exitCode) };
  } catch (error) {
    if (errorCode(error) === "EEXIST") return adopt(dir, attempt);
    throw error;
  } finally {
    patience.abort();
  }
}
