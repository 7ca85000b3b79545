import type { Pod, PodReport, PodStatus } from "@podferry/core";
import { containersOf } from "@podferry/core/spec";
import { isTerminal } from "@podferry/core/status";
import type { CachedObject } from "../inputs/object-cache.ts";
import type { IssuedTokens } from "../inputs/tokens.ts";
import { type ClusterAddress, withAddress } from "../network/shown-address.ts";

/** All that the node knows of one pod UID, from the API server and from the provider. */
export class TrackedPod {
  /** Unset for an orphan: a pod that only the provider has. */
  pod: Pod | undefined;
  /** The API server no longer has it. */
  gone = false;
  report: PodReport | undefined;
  /** The provider has it, though its first report may be yet to come. */
  accepted = false;
  /** The node's own status, for a pod that the provider does not have. */
  verdict: PodStatus | undefined;
  /** The provider cannot run ephemeral containers, so the node gives them their statuses. */
  refusesEphemeral = false;
  /** Set for a pod that is on the cluster's network. */
  address: ClusterAddress | undefined;
  #shown: { readonly of: PodStatus; readonly address: ClusterAddress; readonly status: PodStatus } | undefined;

  objects: readonly CachedObject[] | undefined;
  issued: IssuedTokens | undefined;
  /** Of the input that the provider has. */
  inputDigest: string | undefined;
  /** The grace period that the provider has been given. */
  graceSeconds: number | undefined;
  /** The latest status write, and the version of the pod that it gave. */
  written: { readonly status: PodStatus; readonly version: string | undefined } | undefined;
  patchedAtMs = 0;
  /** When its tolerations may next be patched. Unset once they are as they should be. */
  tolerateAtMs: number | undefined = 0;

  constructor(readonly uid: string) {}

  get status(): PodStatus | undefined {
    const { report, address } = this;
    if (!report?.status.podIP || !address) return report?.status ?? this.verdict;
    // The same object each time, which is how a status that has been written is known.
    if (this.#shown?.of !== report.status || this.#shown.address !== address)
      this.#shown = { of: report.status, address, status: withAddress(report.status, address, this.pod) };
    return this.#shown.status;
  }

  get ended(): boolean {
    return isTerminal(this.status);
  }

  /** Whether the provider may yet start or restart one, even if the pod does not change. */
  get mayStartContainers(): boolean {
    const { pod } = this;
    if (pod === undefined || !this.accepted || this.ended) return false;
    if (this.status?.phase !== "Running" || pod.spec.restartPolicy !== "Never") return true;
    return containersOf(pod).some(({ container }) => container.restartPolicy !== undefined);
  }

  /** For logs. */
  get fields(): Record<string, string> {
    const { namespace, name } = this.pod?.metadata ?? this.report ?? {};
    return { pod: `${namespace}/${name}`, uid: this.uid };
  }

  /** Takes a version from a watch or from the reply to a write. Those overtake each other, so an older one is dropped. */
  observe(pod: Pod): boolean {
    if (Number(pod.metadata.resourceVersion) <= Number(this.pod?.metadata.resourceVersion)) return false;
    this.pod = pod;
    return true;
  }
}
