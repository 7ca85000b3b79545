import { readFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { type LabTarget, startLab } from "@podferry/lab";
import { parse } from "yaml";
import { type ProgramOptions, runProgram } from "./run-program.ts";

const CONTENT_TYPES: Readonly<Record<string, string>> = { PATCH: "application/strategic-merge-patch+json" };

/** The lab's control plane, as its administrator. */
export class Cluster {
  readonly server: string;
  readonly tls: { readonly ca: Buffer; readonly cert: Buffer; readonly key: Buffer };
  private readonly agent: Agent;

  private constructor(
    readonly dir: string,
    readonly kubeconfig: string,
    readonly kubectlPath: string,
  ) {
    this.server = parse(readFileSync(kubeconfig, "utf8")).clusters[0].cluster.server;
    const read = (name: string): Buffer => readFileSync(join(dir, name));
    this.tls = { ca: read("ca.crt"), cert: read("admin.crt"), key: read("admin.key") };
    this.agent = new Agent({ ...this.tls, keepAlive: true });
  }

  static async start(target: LabTarget = "cluster"): Promise<Cluster> {
    const lab = await startLab(target);
    return new Cluster(lab("LAB_CLUSTER_DIR"), lab("KUBECONFIG"), lab("LAB_KUBECTL"));
  }

  kubectl(args: readonly string[], options?: ProgramOptions): Promise<string> {
    return runProgram(this.kubectlPath, ["--kubeconfig", this.kubeconfig, ...args], options);
  }

  /** Far cheaper than kubectl. A refusal rejects with a message that begins with the HTTP status. */
  async api<T = unknown>(method: string, path: string, body?: unknown): Promise<T> {
    const answer = await text(await this.stream(method, path, body));
    return JSON.parse(answer) as T;
  }

  async stream(method: string, path: string, body?: unknown): Promise<IncomingMessage> {
    const payload = body === undefined ? "" : JSON.stringify(body);
    const headers = {
      "content-type": CONTENT_TYPES[method] ?? "application/json",
      "content-length": Buffer.byteLength(payload),
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request(this.server + path, { method, headers, agent: this.agent }, resolve)
        .on("error", reject)
        .end(payload);
    });
    if ((response.statusCode ?? 0) < 300) return response;
    throw new Error(`${response.statusCode} ${method} ${path}: ${await text(response)}`);
  }
}

/** For `.catch` after `Cluster.api`. */
export function unlessAbsent(error: unknown): undefined {
  if (error instanceof Error && error.message.startsWith("404 ")) return undefined;
  throw error;
}
