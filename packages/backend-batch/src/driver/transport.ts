import type { Duplex } from "node:stream";
import type { PodUsage } from "@podferry/core";
import type { DesiredFile, LogAddress, RunnerApi, TransportKind } from "@podferry/job-runner/protocol";
import type { Link } from "@podferry/transport/link";
import type { AgentConnection } from "../agent/agent-connection.ts";

/** Opens a remote exec into the pod's job, which the site accounts for as a job step. */
type Runner = () => Promise<Link<RunnerApi>>;

/** How podferry reaches a pod while its job runs. The runner has the other end of each. */
export interface Transport {
  readonly kind: TransportKind;
  sendSpec(file: DesiredFile, runner: Runner): Promise<void>;
  logs(address: LogAddress, runner: Runner): Promise<Duplex>;
  usage(uids: readonly string[]): Promise<readonly PodUsage[]>;
}

export function transportOf(kind: TransportKind, agent: AgentConnection): Transport {
  // Whether the runner writes them directly or through chirp, the files are on the submit host.
  const throughFiles: Transport = {
    kind,
    sendSpec: async (file) => (await agent.link()).call("desire", file),
    logs: async (address) => (await agent.link()).stream("logs", address),
    usage: async (uids) => (await agent.link()).call("usage", uids),
  };
  const throughRemoteExec: Transport = {
    kind,
    sendSpec: async ({ text }, runner) => (await runner()).call("desire", text),
    logs: async (address, runner) => (await runner()).stream("logs", address),
    // A job step in every job for `kubectl top` would flood the scheduler.
    usage: async () => [],
  };
  return kind === "transfer" ? throughRemoteExec : throughFiles;
}
