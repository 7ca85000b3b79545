// Only the models: the package's index would bring its whole client into every type check, and into the public types.
import type * as k8s from "@kubernetes/client-node/dist/gen/models/all.js";

/** A model as it travels in JSON: times are strings, and nothing is changed in place. */
export type Wire<T> = T extends Date
  ? string
  : T extends readonly (infer Item)[]
    ? readonly Wire<Item>[]
    : T extends object
      ? { readonly [Key in keyof T]: Wire<T[Key]> }
      : T;

export type ConfigMap = Wire<k8s.V1ConfigMap>;
export type Container = Wire<k8s.V1Container>;
export type ContainerState = Wire<k8s.V1ContainerState>;
export type ContainerStatus = Wire<k8s.V1ContainerStatus>;
export type LifecycleHandler = Wire<k8s.V1LifecycleHandler>;
export type ObjectMeta = Wire<k8s.V1ObjectMeta>;
export type PodCondition = Wire<k8s.V1PodCondition>;
export type PodSpec = Wire<k8s.V1PodSpec>;
export type PodStatus = Wire<k8s.V1PodStatus>;
export type Probe = Wire<k8s.V1Probe>;
export type Secret = Wire<k8s.V1Secret>;
export type SecurityContext = Wire<k8s.V1SecurityContext>;
export type Volume = Wire<k8s.V1Volume>;
export type VolumeMount = Wire<k8s.V1VolumeMount>;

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
