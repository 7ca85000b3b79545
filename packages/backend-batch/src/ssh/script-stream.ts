import { randomBytes } from "node:crypto";
import { PassThrough } from "node:stream";
import type { Channel, Connection } from "./connection.ts";
import { bootstrapCommand, scriptLine, Unframer } from "./framing.ts";
import { ShellError, type ShellStream } from "./site-shell.ts";

export interface ScriptCall {
  readonly script: string;
  readonly args: readonly string[];
  /** Someone may be waiting for each byte, so none is held back for long. */
  readonly interactive: boolean;
  /** When the site itself ends the script. */
  readonly limitSeconds?: number;
}

interface Attempt {
  readonly channel: Channel;
  /** Rejects with `not-run`: the script is sent only once the shell has answered. */
  readonly stream: Promise<ShellStream>;
}

const KEPT_STDERR_BYTES = 64 * 1024;
const HOLD_BACK_MS = 200;
const LINGER_MS = 2000;

export function startScript(connection: Connection, call: ScriptCall): Attempt {
  const nonce = randomBytes(12).toString("hex");
  const line = scriptLine(nonce, call.script, call.args, call.limitSeconds);
  const channel = connection.start(bootstrapCommand(nonce));
  const [out, err] = [new Unframer(nonce), new Unframer(nonce)];
  const stdout = new PassThrough();
  let stderr = Buffer.alloc(0);
  let timer: NodeJS.Timeout | undefined;

  const stream = new Promise<ShellStream>((started, notStarted) => {
    const done: ShellStream["done"] = new Promise((finished, lost) => {
      const finishIfWhole = (): void => {
        if (out.exitCode === undefined || err.exitCode === undefined || stdout.writableEnded) return;
        stdout.end();
        channel.stdin.end();
        finished({ exitCode: out.exitCode, stderr: stderr.toString() });
        // A background process of the script would otherwise keep the session.
        timer = setTimeout(() => channel.close(), LINGER_MS).unref();
      };
      channel.stdout.on("data", (chunk: Buffer) => {
        if (out.exitCode !== undefined) return;
        clearTimeout(timer);
        const wasStarted = out.started;
        const data = out.push(chunk);
        if (out.started && !wasStarted) {
          channel.stdin.write(line);
          started({ stdin: channel.stdin, stdout, done, close: () => channel.close() });
        }
        if (data.length > 0 && !stdout.write(data) && out.exitCode === undefined) channel.stdout.pause();
        if (call.interactive && out.holdsOutput) timer = setTimeout(() => stdout.write(out.flush()), HOLD_BACK_MS);
        finishIfWhole();
      });
      channel.stderr.on("data", (chunk: Buffer) => {
        stderr = Buffer.concat([stderr, err.push(chunk)]).subarray(-KEPT_STDERR_BYTES);
        finishIfWhole();
      });
      const outputs = [channel.stdout, channel.stderr].map((output) => new Promise((end) => output.on("close", end)));
      void Promise.all(outputs).then(() => {
        if (stdout.writableEnded) return;
        clearTimeout(timer);
        stdout.end();
        if (out.started) return lost(new ShellError("unknown", "the connection ended while a command was running"));
        const words = `${out.flush()}\n${err.flush()}`.trim();
        notStarted(new ShellError("not-run", `the login ended without running a command${words && `: ${words}`}`));
      });
    });
    done.catch(() => {});
  });
  stdout.on("drain", () => channel.stdout.resume());
  stdout.on("close", () => out.exitCode === undefined && channel.close());
  return { channel, stream };
}
