/** Copies through `tar` at the other end, as kubectl does. A directory's contents go into the destination. */
import { createWriteStream, existsSync, statSync } from "node:fs";
import { lstat, mkdir, readdir, realpath, rename, rm } from "node:fs/promises";
import { basename, dirname, join, posix } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { messageOf } from "@podferry/core";
import { withTransfer } from "@podferry/system/transfers";
import { create, extract } from "tar";
import { CommandError } from "../exit.ts";
import { type Exec, runScript } from "../runs/claims.ts";

/** A path on a claim's machine, or in a container. */
export interface Remote {
  readonly exec: Exec;
  readonly path: string;
  /** As the user wrote it. */
  readonly label: string;
}

const SURVEY = `[ -e "$1" ] || { echo "no such file or directory" >&2; exit 1; }
[ -d "$1" ] && echo directory || echo "file $(wc -c <"$1") $([ -x "$1" ] && echo executable)"
[ ! -d "$1" ] || du -sk "$1/." 2>/dev/null || true`;
const UNPACK = 'umask 022; mkdir -p "$1" && cd "$1" && exec tar -xof -';

const counting = (count: (bytes: number) => void) =>
  async function* (source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of source) {
      count(chunk.length);
      yield chunk;
    }
  };

/** The other end's own words say more than a broken pipe does. */
async function stream(
  { exec, path, label }: Remote,
  script: string,
  work: (session: Awaited<ReturnType<Exec>>) => Promise<void>,
): Promise<void> {
  const session = await exec(script, [path]);
  const words = text(session.stderr).catch(() => "");
  let failure: unknown;
  await work(session).catch((error) => {
    failure = error;
    setTimeout(() => session.close(), 1000).unref();
  });
  const code = await session.exitCode.catch((error) => {
    failure ??= error;
  });
  if (code === 0 && !failure) return;
  const causes = [(await words).trim(), failure && !/EPIPE|Premature/.test(messageOf(failure)) && messageOf(failure)];
  throw new CommandError(`cannot copy ${label}: ${causes.filter(Boolean).join("; ") || `exit code ${code}`}`);
}

export async function download(from: Remote, to: string): Promise<void> {
  const [kind, size, executable] = (await runScript(from.exec, `copy ${from.label}`, SURVEY, [from.path]))
    .trim()
    .split(/\s+/);
  if (kind === "directory") {
    await mkdir(to, { recursive: true });
    // A link that leads out of the directory is refused, and so is a path through one.
    const unpack = extract({ cwd: await realpath(to), strict: true, preserveOwner: false });
    return withTransfer(`copying ${from.label}`, Number(size) * 1024 || 0, (count) =>
      stream(from, 'cd "$1" && exec tar -cf - .', ({ stdin, stdout }) => {
        stdin.end();
        return pipeline(stdout, counting(count), unpack);
      }),
    );
  }
  const isDirectory = to.endsWith("/") || statSync(to, { throwIfNoEntry: false })?.isDirectory();
  const file = isDirectory ? join(to, posix.basename(from.path)) : to;
  await mkdir(dirname(file), { recursive: true });
  // A copy that breaks off must not take the place of a whole one.
  const draft = `${file}.${process.pid}.partial`;
  try {
    await withTransfer(`copying ${from.label}`, Number(size), (count) =>
      stream(from, 'exec cat "$1"', ({ stdin, stdout }) => {
        stdin.end();
        return pipeline(stdout, counting(count), createWriteStream(draft, { mode: executable ? 0o777 : 0o666 }));
      }),
    );
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}

async function sizeOf(path: string): Promise<number> {
  const stats = await lstat(path);
  let size = stats.isFile() ? stats.size : 0;
  if (stats.isDirectory()) for (const name of await readdir(path)) size += await sizeOf(join(path, name));
  return size;
}

export async function upload(given: string, to: Remote): Promise<void> {
  if (!existsSync(given)) throw new CommandError(`cannot copy ${given}: no such file or directory`);
  const from = await realpath(given);
  const isDirectory = statSync(from).isDirectory();
  const goesInside =
    isDirectory ||
    to.path.endsWith("/") ||
    (await runScript(to.exec, `copy to ${to.label}`, '[ ! -d "$1" ] || echo yes', [to.path]));
  const name = goesInside ? basename(given) : posix.basename(to.path);
  // Not "." itself, whose mode would replace the destination's.
  const names = isDirectory ? await readdir(from) : [basename(from)];
  const target = { ...to, path: goesInside ? to.path : posix.dirname(to.path) };
  if (names.length === 0)
    return void (await runScript(to.exec, `copy to ${to.label}`, 'umask 022; mkdir -p "$1"', [to.path]));
  const options = { cwd: isDirectory ? from : dirname(from), strict: true };
  const onWriteEntry = (entry: { path: string }): void => void (isDirectory || Object.assign(entry, { path: name }));
  await withTransfer(`copying ${given}`, await sizeOf(from), (count) =>
    stream(target, UNPACK, ({ stdin, stdout }) => {
      stdout.resume();
      const archive = create(
        { ...options, onWriteEntry },
        names.map((each) => `./${each}`),
      );
      return pipeline(Readable.from(archive), counting(count), stdin);
    }),
  );
}
