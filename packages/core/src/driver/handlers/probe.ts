import { errorCode } from "@podferry/system/files";
import { TimeLimitError, withTimeLimit } from "@podferry/system/waiting";
import { messageOf, type Probe } from "../../contracts/index.ts";
import type { ProbeResult } from "../../engine/lifecycle/events.ts";
import { probeCommand } from "../../engine/resolve/environment.ts";
import { duration, quoted } from "../../engine/text.ts";
import { runCommand } from "./command.ts";
import { dial, type HandlerTarget, resolvePort } from "./target.ts";

interface ProbeOutcome {
  readonly result: ProbeResult;
  /** Why it did not pass, or a warning if it did. */
  readonly message?: string;
}

const TRIES_ON_ERROR = 3;
const PASSED: ProbeOutcome = { result: "passed" };

function failed(message: string): ProbeOutcome {
  return { result: "failed", message };
}

/** Thrown by a dial that says nothing about the container, because its backend could not be asked. */
class UnreachableError extends Error {}

/** Tells a port that does not answer from a backend that does not, since only the first may count against a container. */
function withDialErrors(target: HandlerTarget): HandlerTarget {
  const connect: HandlerTarget["connect"] = (host, port) =>
    target.connect(host, port).catch((error: unknown) => {
      const code = errorCode(error);
      if (code === undefined) throw new UnreachableError(messageOf(error));
      throw new Error(`dial tcp ${host}:${port}: connect: ${code === "ECONNREFUSED" ? "connection refused" : code}`);
    });
  return { ...target, connect };
}

/** Anything that goes wrong in `work` is the container's failure. */
function overNetwork(
  timeoutMs: number,
  signal: AbortSignal,
  prefix: string,
  work: (signal: AbortSignal) => Promise<ProbeOutcome>,
): Promise<ProbeOutcome> {
  return withTimeLimit(timeoutMs, signal, work).catch((error: unknown) => {
    if (error instanceof UnreachableError) throw error;
    return failed(prefix + messageOf(error));
  });
}

async function execProbe(
  target: HandlerTarget,
  declared: readonly string[],
  timeoutMs: number,
  signal: AbortSignal,
): Promise<ProbeOutcome> {
  const command = probeCommand(target.container, declared);
  try {
    const { exitCode, output } = await withTimeLimit(timeoutMs, signal, (limited) =>
      runCommand(target, command, limited),
    );
    return exitCode === 0 ? PASSED : failed(output);
  } catch (error) {
    if (!(error instanceof TimeLimitError)) throw error;
    return failed(`command timed out: ${quoted(command.join(" "))} timed out after ${duration(timeoutMs)}`);
  }
}

async function probeOnce(target: HandlerTarget, probe: Probe, signal: AbortSignal): Promise<ProbeOutcome> {
  const timeoutMs = (probe.timeoutSeconds || 1) * 1000;
  const { exec, httpGet, tcpSocket, grpc } = probe;
  if (exec) return execProbe(target, exec.command ?? [], timeoutMs, signal);
  if (httpGet) {
    const http = await import("./http.ts");
    const call = http.httpCallOf(target, httpGet, "kube-probe/1.34");
    return overNetwork(timeoutMs, signal, `Get "${call.url}": `, async (limited) => {
      const { status, body } = await http.httpGet(target, call, limited);
      if (status < 200 || status >= 400) return failed(`HTTP probe failed with statuscode: ${status}`);
      return status < 300
        ? PASSED
        : { result: "passed", message: `Probe terminated redirects, Response body: ${body}` };
    });
  }
  if (tcpSocket) {
    const port = resolvePort(target, tcpSocket.port);
    return overNetwork(timeoutMs, signal, "", (limited) =>
      dial(target, tcpSocket.host || target.podIp, port, limited).then(() => PASSED),
    );
  }
  if (!grpc) throw new Error("missing probe handler");
  const { checkHealth } = await import("./grpc.ts");
  return overNetwork(timeoutMs, signal, "", async (limited) => {
    const status = await checkHealth(await dial(target, target.podIp, grpc.port, limited), grpc.service ?? "");
    return status === "SERVING" ? PASSED : failed(`service unhealthy (responded with "${status}")`);
  });
}

export async function runProbe(target: HandlerTarget, probe: Probe, signal: AbortSignal): Promise<ProbeOutcome> {
  for (let tries = 1; ; tries++) {
    try {
      return await probeOnce(withDialErrors(target), probe, signal);
    } catch (error) {
      if (tries === TRIES_ON_ERROR || signal.aborted) return { result: "errored", message: messageOf(error) };
    }
  }
}
