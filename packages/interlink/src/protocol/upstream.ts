import type { ConfigMap, ContainerStatus, Pod, Secret } from "@podferry/core";

/** `/create`, from a virtual kubelet to an API server. */
export interface ApiServerCreate {
  readonly pod: Pod;
  readonly configmaps: readonly ConfigMap[];
  readonly secrets: readonly Secret[];
  /** One for each projected volume, named after it, with file paths as keys. */
  readonly projectedvolumesmaps: readonly ConfigMap[];
  readonly jobscriptURL: string;
}

/** `/create`, from an API server to a plugin. */
export interface PluginCreate {
  readonly pod: Pod;
  /** Init containers first, each with the objects that it mounts. */
  readonly container: readonly {
    readonly name: string;
    readonly configMaps: readonly ConfigMap[];
    readonly secrets: readonly Secret[];
    readonly projectedvolumemaps: readonly ConfigMap[];
    readonly emptyDirs: null;
  }[];
  readonly jobConfig: Readonly<Record<string, never>>;
}

export interface UpstreamCreated {
  readonly PodUID: string;
  readonly PodJID: string;
}

/** One entry of the reply to `/status`. */
export interface UpstreamPodStatus {
  readonly name: string;
  readonly UID: string;
  readonly namespace: string;
  readonly JID: string;
  readonly containers: readonly ContainerStatus[];
  readonly initContainers: readonly ContainerStatus[];
}

export interface UpstreamPing {
  readonly status: string;
  readonly resources?: {
    readonly cpu?: string;
    readonly memory?: string;
    readonly pods?: string;
    readonly accelerators?: readonly { readonly resourceType: string; readonly available: string }[];
  };
}

/** Go's zero time, which stands for "not set". */
export const UNSET_TIME = "0001-01-01T00:00:00Z";
