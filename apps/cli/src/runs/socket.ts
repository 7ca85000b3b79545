/** How other commands reach a run's supervisor: a socket in the run's directory, which only its owner can enter. */
import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { ContainerAddress, LogRequest, SessionOptions } from "@podferry/core";
import { ProviderError } from "@podferry/core";
import { ifPossible } from "@podferry/system/if-possible";
import { batchWrites } from "@podferry/system/streams";
import { atMost } from "@podferry/system/waiting";
import { serveConnection } from "@podferry/transport/connection";
import { encodeJsonFrame } from "@podferry/transport/frames";
import { Link, type Operations } from "@podferry/transport/link";
import { serveSession } from "@podferry/transport/sessions";
import { EXIT } from "../exit.ts";
import type { Deletion } from "./deletion.ts";
import type { Change } from "./record.ts";
import type { RunDir } from "./run-dir.ts";
import type { Supervisor } from "./supervisor.ts";

const SOCKET = "podferry-supervisor.sock";
const MAX_PATH_BYTES = 100;
const FAREWELL_MS = 2000;
const CHANGES_A_FRAME = 1000;

/** A supervisor can outlive an upgrade, so this only grows. */
export interface RunApi {
  /** Frames, each with a list of changes. The snapshot comes first, and an empty list marks its end. */
  watch(request: null): void;
  logs(request: LogRequest): void;
  exec(request: ContainerAddress & { readonly command: readonly string[]; readonly options: SessionOptions }): void;
  connect(request: { readonly uid: string; readonly port: number }): void;
  delete(request: Deletion): void;
  /** Ends the supervisor at once, whatever is left at the backend. */
  quit(request: null): void;
}

/** A socket's path holds only about 100 bytes. `use` binds or connects before it returns. */
function atSocket<T>({ path }: RunDir, use: (path: string) => T): T {
  if (Buffer.byteLength(join(path, SOCKET)) <= MAX_PATH_BYTES) return use(join(path, SOCKET));
  const before = ifPossible(() => process.cwd()) ?? "/";
  process.chdir(path);
  try {
    return use(SOCKET);
  } finally {
    process.chdir(before);
  }
}

function operationsOf(supervisor: Supervisor): Operations<RunApi> {
  const { state, provider, pods } = supervisor;
  return {
    watch(_, channel) {
      const send = (changes: readonly Change[]): void => void channel.write(encodeJsonFrame(0, 0, changes));
      const snapshot = state.snapshot();
      while (snapshot.length > 0) send(snapshot.splice(0, CHANGES_A_FRAME));
      send([]);
      channel.once(
        "close",
        state.onChange((change) => send([change])),
      );
    },
    async logs(request, channel) {
      const hangUp = new AbortController();
      channel.once("close", () => hangUp.abort());
      pipeline(await pods.logs(request, hangUp.signal), channel).catch((error) => channel.destroy(error));
    },
    exec: async ({ command, options, ...target }, channel) =>
      serveSession(await provider.exec(target, command, options), channel),
    connect: async ({ uid, port }, channel) => serveConnection(await provider.connect(uid, port), channel),
    delete: (deletion) => supervisor.delete(deletion),
    quit: () => process.exit(EXIT.failed),
  };
}

/** Call it with the directory locked. The result stops it. */
export async function serveRun(supervisor: Supervisor): Promise<() => Promise<void>> {
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    const link = new Link<RunApi>(socket, batchWrites(socket), operationsOf(supervisor));
    sockets.add(socket.unref());
    socket.on("close", () => {
      sockets.delete(socket);
      link.fail(new Error("the command has ended"));
    });
  });
  rmSync(join(supervisor.dir.path, SOCKET), { force: true });
  await once(
    atSocket(supervisor.dir, (path) => server.listen(path)),
    "listening",
  );
  return async () => {
    server.close();
    // Commands hang up by themselves once they have read what they came for.
    await atMost(FAREWELL_MS, Promise.all([...sockets].map((socket) => once(socket, "close").catch(() => {}))));
    for (const socket of sockets) socket.destroy();
  };
}

export interface RunLink {
  readonly link: Link<RunApi>;
  close(): void;
}

/** Nothing if the run has no supervisor. */
export async function connectToRun(dir: RunDir): Promise<RunLink | undefined> {
  const socket = ifPossible(() => atSocket(dir, (path) => connect(path)));
  if (!socket || !(await once(socket, "connect").catch(() => undefined))) return undefined;
  const link = new Link<RunApi>(socket, socket);
  socket.on("close", () => link.fail(new ProviderError("unavailable", `the supervisor of run ${dir.id} has ended`)));
  return { link, close: () => void socket.destroy() };
}
