import { text } from "node:stream/consumers";
import type { ObjectMeta, Pod, PodSpec } from "@podferry/core";
import { type Cluster, unlessAbsent } from "./cluster.ts";
import { waitUntil } from "./eventually.ts";
import { type ProgramOptions, type ProgramResult, tryProgram } from "./run-program.ts";

export interface ApiEvent {
  readonly type: string;
  readonly reason: string;
  readonly message: string;
  readonly count: number;
  readonly involvedObject: { readonly fieldPath?: string };
}

/** A daemon would make those again. They go with the namespace. */
const NO_GATEWAY = "!podferry.io/gateway-of";

/** A namespace whose pods go to one node. */
export class TestNamespace {
  constructor(
    readonly cluster: Cluster,
    readonly namespace: string,
    readonly nodeName: string,
  ) {}

  async createNamespace(): Promise<void> {
    await this.cluster.api("POST", "/api/v1/namespaces", { metadata: { name: this.namespace } });
    const madeByControllers = [this.path("serviceaccounts/default"), this.path("configmaps/kube-root-ca.crt")];
    for (const path of madeByControllers) await waitUntil(path, () => this.cluster.api("GET", path));
  }

  /** The API path of `pods/NAME`, `configmaps` or the like. */
  path(resource: string): string {
    return `/api/v1/namespaces/${this.namespace}/${resource}`;
  }

  /** Returns stdout, and rejects unless kubectl exits 0. */
  kubectl(args: readonly string[], options?: ProgramOptions): Promise<string> {
    return this.cluster.kubectl(["--namespace", this.namespace, ...args], options);
  }

  tryKubectl(args: readonly string[], options?: ProgramOptions): Promise<ProgramResult> {
    const { kubectlPath, kubeconfig } = this.cluster;
    return tryProgram(kubectlPath, ["--kubeconfig", kubeconfig, "--namespace", this.namespace, ...args], options);
  }

  /** Pinned to the node. Unless the spec says otherwise, it never restarts and has a grace period of 2 s. */
  createPod(name: string, spec: PodSpec, metadata: ObjectMeta = {}): Promise<Pod> {
    const defaults = { nodeName: this.nodeName, restartPolicy: "Never", terminationGracePeriodSeconds: 2 };
    return this.cluster.api("POST", this.path("pods"), {
      metadata: { name, ...metadata },
      spec: { ...defaults, ...spec },
    });
  }

  getPod(name: string): Promise<Pod | undefined> {
    return this.cluster.api<Pod>("GET", this.path(`pods/${name}`)).catch(unlessAbsent);
  }

  async listPods(labelSelector = ""): Promise<readonly Pod[]> {
    const query = new URLSearchParams({ labelSelector });
    return (await this.cluster.api<{ items: Pod[] }>("GET", this.path(`pods?${query}`))).items;
  }

  /** `until` is a phase, "Ready", or a test. A pod that ends in another phase fails the wait at once. */
  async waitForPod(name: string, until: string | ((pod: Pod) => unknown), timeoutMs?: number): Promise<Pod> {
    const holds = (pod: Pod): unknown => {
      if (typeof until === "function") return until(pod);
      const ready = pod.status?.conditions?.some(({ type, status }) => type === "Ready" && status === "True");
      return until === "Ready" ? ready : pod.status?.phase === until;
    };
    let last: Pod | undefined;
    const settled = async (): Promise<unknown> => {
      last = await this.getPod(name);
      const ended = last?.status?.phase === "Succeeded" || last?.status?.phase === "Failed";
      return last && (holds(last) || (typeof until === "string" && ended));
    };
    await waitUntil(name, settled, timeoutMs).catch(() => {});
    if (last && holds(last)) return last;
    throw new Error(`pod ${name} did not reach ${until}: ${JSON.stringify(last?.status)}${this.diagnosis()}`);
  }

  async waitForPodGone(name: string, timeoutMs?: number): Promise<void> {
    await waitUntil(`pod ${name} to go`, async () => (await this.getPod(name)) === undefined, timeoutMs);
  }

  /** `query` is a PodLogOptions, such as `{ container: "app", previous: "true" }`. */
  async logs(name: string, query: Readonly<Record<string, string>> = {}): Promise<string> {
    return text(await this.cluster.stream("GET", this.path(`pods/${name}/log?${new URLSearchParams(query)}`)));
  }

  async events(podName: string): Promise<readonly ApiEvent[]> {
    const path = this.path(`events?fieldSelector=involvedObject.name=${podName}`);
    return (await this.cluster.api<{ items: ApiEvent[] }>("GET", path)).items;
  }

  /** Deletes the pods, and waits until their node has stopped them. */
  async deletePods(timeoutMs?: number): Promise<void> {
    await waitUntil(
      `the pods of ${this.namespace} to go`,
      async () => {
        await this.cluster.api("DELETE", this.path(`pods?labelSelector=${NO_GATEWAY}`), { gracePeriodSeconds: 1 });
        return (await this.listPods(NO_GATEWAY)).every(({ metadata }) => metadata.deletionGracePeriodSeconds === 0);
      },
      timeoutMs,
    );
  }

  /** Added to the message of a failed wait. */
  protected diagnosis(): string {
    return "";
  }
}
