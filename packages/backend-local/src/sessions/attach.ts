import { constants, openSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { Readable, type Writable } from "node:stream";
import type { Exit, Session, SessionOptions } from "@podferry/core";
import { plainLog } from "@podferry/logs/plain-log";
import { findTail, readLog } from "@podferry/logs/read-log";
import { errorCode } from "@podferry/system/files";
import type { RunningInstance } from "../instance/running-instance.ts";
import { STREAM_DIRS } from "../instance/shim.ts";
import { discardingWriter } from "./exec.ts";
import { terminalRecord, terminalResizer } from "./terminal.ts";

/** Nothing if the pipe has no reader left. */
function openFifo(path: string): number | undefined {
  try {
    return openSync(path, constants.O_WRONLY | constants.O_NONBLOCK);
  } catch (error) {
    if (errorCode(error) === "ENXIO") return undefined;
    throw error;
  }
}

function pipeTo(fd: number): Writable {
  const pipe = new Socket({ fd, readable: false }).on("error", () => {});
  // A pipe cannot be shut down half way, as a socket is.
  pipe._final = (done) => done();
  return pipe.once("finish", () => pipe.destroy());
}

function inputOf({ dir, claim }: RunningInstance): Writable | undefined {
  const fd = claim.stdin === "none" ? undefined : openFifo(join(dir, "stdin"));
  if (fd === undefined) return undefined;
  // Once the shim lets go of the input, it ends with this session's.
  const release = claim.stdin === "once" ? openFifo(join(dir, "release")) : undefined;
  if (release !== undefined) pipeTo(release).end("\n");
  return pipeTo(fd);
}

/** The output is the log from now on. Unless they are kept apart, both of the container's streams arrive as stdout. */
export async function attachTo(
  instance: RunningInstance | undefined,
  exit: () => Promise<Exit>,
  options: SessionOptions,
): Promise<Session> {
  if (!instance) throw new Error("container is not running");
  const dirs = instance.claim.splitsOutput ? STREAM_DIRS : [""];
  const logs = dirs.map((name) => plainLog(join(instance.dir, name), instance.ended));
  const ends = await Promise.all(logs.map((log) => findTail(log, 0)));
  const running = (await instance.launchedProcess()) !== undefined;
  const stdin = (options.stdin && running && inputOf(instance)) || discardingWriter();
  const hangUp = new AbortController();
  // As in containerd, an input that stays open for the next session ends this one.
  if (options.stdin && instance.claim.stdin === "open") stdin.once("finish", () => hangUp.abort());
  let over = false;
  const exitCode = exit().then((ended) => {
    over = true;
    stdin.destroy();
    if (ended.outcome === "lost") throw new Error("the container's exit code was lost");
    return ended.exitCode;
  });
  exitCode.catch(() => {});
  async function* output(stream: number): AsyncGenerator<Uint8Array> {
    const log = logs[stream];
    if (log) for await (const { data } of readLog(log, { follow: true }, hangUp.signal, ends[stream])) yield data;
  }
  return {
    stdin,
    stdout: Readable.from(output(0), { objectMode: false }),
    stderr: Readable.from(output(1), { objectMode: false }),
    exitCode,
    resize: instance.claim.tty ? terminalResizer(terminalRecord(instance.dir), () => over) : () => {},
    close() {
      hangUp.abort();
      stdin.destroy();
    },
  };
}
