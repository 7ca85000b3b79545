import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { type Provider, ProviderError } from "@podferry/core";
import { serveLog } from "@podferry/logs/remote-log";
import { serveConnection } from "@podferry/transport/connection";
import { Link, type Operations } from "@podferry/transport/link";
import { serveSession } from "@podferry/transport/sessions";
import type { RunnerApi } from "../protocol/apis.ts";
import { OUT_DIR, parseDesired } from "../protocol/job-directory.ts";
import { socketIn } from "../relay.ts";
import type { HostedPod } from "./hosted-pod.ts";

const DRAIN_MS = 5000;

function operationsOn(provider: Provider, pods: ReadonlyMap<string, HostedPod>): Operations<RunnerApi> {
  function podOf(uid: string): HostedPod {
    const pod = pods.get(uid);
    if (!pod) throw new ProviderError("not-found", `pod ${uid} does not run in this job`);
    return pod;
  }
  return {
    ping: () => {},
    desire(text) {
      const desired = parseDesired(text);
      return podOf(desired.input.pod.metadata.uid).desire(desired);
    },
    logs(address, channel) {
      const { localDir } = podOf(address.uid).dir;
      if (localDir === undefined) throw new ProviderError("unsupported", "this job's logs are on the submit host");
      serveLog(join(localDir, OUT_DIR), address, channel, () => false);
    },
    exec: async ({ command, options, ...target }, channel) =>
      serveSession(await provider.exec(target, command, options), channel),
    attach: async ({ options, ...target }, channel) => serveSession(await provider.attach(target, options), channel),
    connect: async ({ uid, port }, channel) => serveConnection(await provider.connect(uid, port), channel),
    connectNetwork: async (uid, channel) => serveConnection((await provider.connectNetwork?.(uid)) as Duplex, channel),
  };
}

/**
 * The result waits a little for open sessions: one that ended with the last pod still has its exit code to deliver.
 */
export async function serveRemoteExec(
  dir: string,
  provider: Provider,
  pods: ReadonlyMap<string, HostedPod>,
): Promise<() => Promise<void>> {
  const links = new Set<Link<RunnerApi>>();
  const server = createServer((socket) => {
    const link = new Link(socket, socket, operationsOn(provider, pods));
    links.add(link);
    socket.on("close", () => {
      links.delete(link);
      link.fail(new Error("podferry hung up"));
    });
  });
  await once(server.listen(socketIn(dir)), "listening");
  return async () => {
    const giveUpMs = Date.now() + DRAIN_MS;
    while ([...links].some((link) => !link.isIdle) && Date.now() < giveUpMs) await sleep(20);
  };
}
