import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import type { Manifest, SessionRequest, SessionResult } from "@podferry/conformance/internal";
import type { Cluster } from "@podferry/testkit/cluster";

function kubectlCommand(cluster: Cluster, { pod }: Manifest, verb: string, args: readonly string[]): string[] {
  const { name, namespace } = pod.metadata;
  return [cluster.kubectlPath, "--kubeconfig", cluster.kubeconfig, "-n", namespace, verb, name, ...args];
}

function start([program = "", ...args]: readonly string[]): ChildProcessWithoutNullStreams {
  return spawn(program, args);
}

/** kubectl asks for a TTY only if it has one itself. */
function inTerminal(command: readonly string[]): string[] {
  const quoted = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  return ["script", "-qec", quoted, "/dev/null"];
}

export async function kubectlSession(
  cluster: Cluster,
  manifest: Manifest,
  request: SessionRequest,
): Promise<SessionResult> {
  const { container, command, stdin, tty } = request;
  const flags = ["-q", "-c", container, ...(tty ? ["-it"] : []), ...(stdin === undefined ? [] : ["-i"])];
  const kubectl = command
    ? kubectlCommand(cluster, manifest, "exec", [...flags, "--", ...command])
    : kubectlCommand(cluster, manifest, "attach", flags);
  const child = start(tty ? inTerminal(kubectl) : kubectl);
  if (stdin !== undefined) child.stdin.write(stdin);
  if (stdin !== undefined && command) child.stdin.end();
  const [stdout, stderr, [exitCode]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  const withoutRemark = (output: string): string => output.replace(/command terminated with exit code \d+\r?\n$/, "");
  return { stdout: withoutRemark(stdout), stderr: withoutRemark(stderr), exitCode };
}

export async function kubectlForward(cluster: Cluster, manifest: Manifest, port: number): Promise<Socket> {
  const child = start(kubectlCommand(cluster, manifest, "port-forward", ["--address", "127.0.0.1", `:${port}`]));
  const refusal = text(child.stderr).then((message) => Promise.reject(new Error(`kubectl port-forward: ${message}`)));
  const [announcement] = await Promise.race([once(child.stdout, "data"), refusal]);
  const socket = connect(Number(/:(\d+) ->/.exec(String(announcement))?.[1]), "127.0.0.1");
  return socket.once("close", () => child.kill());
}
