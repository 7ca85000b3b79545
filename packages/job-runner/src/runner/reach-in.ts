import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Provider, ProviderError } from "@podferry/core";
import { serveLog } from "@podferry/logs/remote-log";
import { serveConnection } from "@podferry/transport/connection";
import { Link, type Operations } from "@podferry/transport/link";
import { serveSession } from "@podferry/transport/sessions";
import type { RunnerApi } from "../protocol/apis.ts";
import { OUT_DIR } from "../protocol/job-directory.ts";
import { SOCKET_NAME } from "../relay.ts";

const DRAIN_MS = 5000;

export interface Served {
  readonly uid: string;
  readonly provider: Provider;
  readonly localDir: string | undefined;
  desire(text: string): Promise<void>;
}

function operationsOn({ uid, provider, localDir, desire }: Served): Operations<RunnerApi> {
  return {
    ping: () => {},
    desire,
    logs(address, channel) {
      if (localDir === undefined) throw new ProviderError("unsupported", "this job's logs are on the submit host");
      serveLog(join(localDir, OUT_DIR), address, channel, () => false);
    },
    exec: async ({ container, command, options }, channel) =>
      serveSession(await provider.exec({ uid, container }, command, options), channel),
    attach: async ({ container, options }, channel) =>
      serveSession(await provider.attach({ uid, container }, options), channel),
    connect: async (port, channel) => serveConnection(await provider.connect(uid, port), channel),
  };
}

/**
 * Listens in the current directory, because a socket's path holds only about 100 bytes. The result waits a little for
 * open sessions: one that ended with the pod still has its exit code to deliver.
 */
export async function serveReachIn(served: Served): Promise<() => Promise<void>> {
  const links = new Set<Link<RunnerApi>>();
  const server = createServer((socket) => {
    const link = new Link(socket, socket, operationsOn(served));
    links.add(link);
    socket.on("close", () => {
      links.delete(link);
      link.fail(new Error("podferry hung up"));
    });
  });
  await once(server.listen(SOCKET_NAME), "listening");
  return async () => {
    const giveUpMs = Date.now() + DRAIN_MS;
    while ([...links].some((link) => !link.isIdle) && Date.now() < giveUpMs) await sleep(20);
  };
}
