// One by one: through the package's index, every type check would read hundreds of files more.
import type { V1ConfigMap } from "@kubernetes/client-node/dist/gen/models/V1ConfigMap.js";
import type { V1Container } from "@kubernetes/client-node/dist/gen/models/V1Container.js";
import type { V1ContainerState } from "@kubernetes/client-node/dist/gen/models/V1ContainerState.js";
import type { V1ContainerStatus } from "@kubernetes/client-node/dist/gen/models/V1ContainerStatus.js";
import type { V1JobSpec } from "@kubernetes/client-node/dist/gen/models/V1JobSpec.js";
import type { V1LifecycleHandler } from "@kubernetes/client-node/dist/gen/models/V1LifecycleHandler.js";
import type { V1ObjectMeta } from "@kubernetes/client-node/dist/gen/models/V1ObjectMeta.js";
import type { V1PodCondition } from "@kubernetes/client-node/dist/gen/models/V1PodCondition.js";
import type { V1PodSpec } from "@kubernetes/client-node/dist/gen/models/V1PodSpec.js";
import type { V1PodStatus } from "@kubernetes/client-node/dist/gen/models/V1PodStatus.js";
import type { V1Probe } from "@kubernetes/client-node/dist/gen/models/V1Probe.js";
import type { V1Secret } from "@kubernetes/client-node/dist/gen/models/V1Secret.js";
import type { V1SecurityContext } from "@kubernetes/client-node/dist/gen/models/V1SecurityContext.js";
import type { V1ServiceSpec } from "@kubernetes/client-node/dist/gen/models/V1ServiceSpec.js";
import type { V1Volume } from "@kubernetes/client-node/dist/gen/models/V1Volume.js";
import type { V1VolumeMount } from "@kubernetes/client-node/dist/gen/models/V1VolumeMount.js";

/** A model as it travels in JSON: times are strings, and nothing is changed in place. */
export type Wire<T> = T extends Date
  ? string
  : T extends readonly (infer Item)[]
    ? readonly Wire<Item>[]
    : T extends object
      ? { readonly [Key in keyof T]: Wire<T[Key]> }
      : T;

export type ConfigMap = Wire<V1ConfigMap>;
export type Container = Wire<V1Container>;
export type JobSpec = Omit<Wire<V1JobSpec>, "template">;
export type ContainerState = Wire<V1ContainerState>;
export type ContainerStatus = Wire<V1ContainerStatus>;
export type LifecycleHandler = Wire<V1LifecycleHandler>;
export type ObjectMeta = Wire<V1ObjectMeta>;
export type PodCondition = Wire<V1PodCondition>;
export type PodSpec = Wire<V1PodSpec>;
export type PodStatus = Wire<V1PodStatus>;
export type Probe = Wire<V1Probe>;
export type Secret = Wire<V1Secret>;
export type SecurityContext = Wire<V1SecurityContext>;
export type Volume = Wire<V1Volume>;
export type VolumeMount = Wire<V1VolumeMount>;

export type Phase = "Pending" | "Running" | "Succeeded" | "Failed";

/** Quantities by resource name, such as `{ cpu: "250m", memory: "1Gi" }`. */
export type ResourceList = Readonly<Record<string, string>>;

/** A pod as the API server returns it: valid, named and with its defaults applied. */
export interface Pod {
  readonly apiVersion?: string;
  readonly kind?: string;
  readonly metadata: ObjectMeta & { readonly name: string; readonly namespace: string; readonly uid: string };
  readonly spec: PodSpec;
  readonly status?: PodStatus;
}

export interface Service {
  readonly metadata: ObjectMeta;
  readonly spec: Wire<V1ServiceSpec>;
}
