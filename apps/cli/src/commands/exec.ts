import { finished } from "node:stream/promises";
import { remoteSession } from "@podferry/transport/sessions";
import { note } from "../print/terminal.ts";
import { containerIn, requireRunning } from "../runs/container.ts";
import { type FindOptions, Runs } from "../runs/find.ts";

export interface ExecOptions extends FindOptions {
  readonly container?: string;
  readonly stdin?: boolean;
  readonly tty?: boolean;
}

/** Returns the command's own exit code. */
export function exec(word: string, command: readonly string[], options: ExecOptions): Promise<number> {
  return Runs.with(options, async (runs) => {
    const found = requireRunning(await runs.find(word));
    const container = containerIn(found.run.state.workloadOf(found).pod, options.container);
    const { stdin = false } = options;
    const tty = Boolean(options.tty && stdin && process.stdin.isTTY);
    if (options.tty && !tty) note("-t needs -i, and a terminal as input");
    const link = await found.run.link();
    const session = remoteSession(
      await link.stream("exec", { uid: found.uid, container, command, options: { stdin, tty } }),
    );
    const resize = (): void =>
      session.resize({ columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 });
    if (tty) {
      process.stdin.setRawMode(true);
      process.stdout.on("resize", resize);
      resize();
    }
    if (stdin) process.stdin.pipe(session.stdin.on("error", () => {}));
    session.stdout.pipe(process.stdout);
    session.stderr.pipe(process.stderr);
    try {
      return (await Promise.all([session.exitCode, finished(session.stdout), finished(session.stderr)]))[0];
    } finally {
      if (tty) process.stdin.setRawMode(false);
      if (stdin) process.stdin.destroy();
    }
  });
}
