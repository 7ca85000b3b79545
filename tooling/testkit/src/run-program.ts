import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

export interface ProgramOptions {
  readonly input?: string | Uint8Array;
  /** The input does not end, as at a terminal. */
  readonly keepsInputOpen?: boolean;
  readonly env?: Readonly<Record<string, string>>;
}

export interface ProgramResult {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export async function tryProgram(
  file: string,
  args: readonly string[],
  options: ProgramOptions = {},
): Promise<ProgramResult> {
  const child = spawn(file, args, { env: { ...process.env, ...options.env } });
  // A program that fails may not read its input. Its exit status tells.
  child.stdin.on("error", () => {}).write(options.input ?? "");
  if (!options.keepsInputOpen) child.stdin.end();
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { code, stdout, stderr };
}

/** Returns stdout, and rejects with stderr unless the program exits 0. */
export async function runProgram(file: string, args: readonly string[], options?: ProgramOptions): Promise<string> {
  const { code, stdout, stderr } = await tryProgram(file, args, options);
  if (code !== 0) throw new Error(`${file} ${args.join(" ")} exited ${code}: ${stderr}`);
  return stdout;
}
