import type { ConfigMap, Container, Feature, LogRequest, ObjectMeta, PodSpec, Secret } from "@podferry/core";

/** Stands for the image under test. */
export const IMAGE = "busybox:1.36";

/** Stands for the registry that holds the lab's images. */
export const REGISTRY = "registry.invalid";

/** Each stands for a port that is free in this run, wherever its digits appear in a scenario. */
export const PORT = 65001;
export const SECOND_PORT = 65002;

/** What must hold of one container. `state` is `running`, `terminated`, `begun` (either) or a waiting reason. */
export interface ContainerCondition {
  readonly state?: string;
  readonly restartCount?: number;
  readonly started?: boolean;
  readonly ready?: boolean;
}

/** A state in which the pod rests until a later step moves it on, so that a slow machine cannot miss it. */
export type Condition =
  | "ended"
  | "ready"
  | { readonly event: string }
  | { readonly containers: Readonly<Record<string, ContainerCondition>> };

export type LogOptions = Omit<LogRequest, "uid" | "container" | "attempt">;

/** Annotations and objects are merged by name into those that the pod has. */
export interface Change {
  readonly annotations?: Readonly<Record<string, string>>;
  readonly configMaps?: readonly ConfigMap[];
  readonly secrets?: readonly Secret[];
  readonly activeDeadlineSeconds?: number;
  /** This container gets another name for the same image. */
  readonly imageOf?: string;
  /** The condition of this readiness gate becomes True. */
  readonly openGate?: string;
}

/** These act on the pod and record nothing. */
export type Action =
  | { readonly do: "wait"; readonly until: Condition }
  | { readonly do: "update"; readonly change: Change }
  | { readonly do: "delete"; readonly gracePeriodSeconds?: number }
  /** An exec whose own outcome is a race, because it ends its container. */
  | { readonly do: "signal"; readonly container: string; readonly command: readonly string[] };

export interface SessionRequest {
  readonly container: string;
  /** Without it, the session attaches to the container. */
  readonly command?: readonly string[];
  readonly stdin?: string;
  readonly tty?: boolean;
}

/** What these see must be what they saw on the kubelet. */
export type Look =
  | { readonly see: "status"; readonly when: Condition; readonly phaseOnly?: boolean }
  | { readonly see: "events"; readonly reasons: readonly string[]; readonly withoutMessages?: boolean }
  /** With `upTo`, the log is followed as far as that line. */
  | { readonly see: "logs"; readonly of: string; readonly options?: LogOptions; readonly upTo?: string }
  | ({ readonly see: "session" } & SessionRequest)
  /** The answer to an HTTP request sent through a forwarded port. */
  | { readonly see: "page"; readonly path: string };

export type Step = Action | Look;

export interface Scenario {
  /** The rule that it shows. */
  readonly rule: string;
  /** The features without which its result would not be the kubelet's. */
  readonly needs: readonly Feature[];
  readonly metadata?: Pick<ObjectMeta, "labels" | "annotations">;
  /** `restartPolicy` is `Never` unless it is given. */
  readonly spec: PodSpec & { readonly containers: readonly Container[] };
  readonly configMaps?: readonly ConfigMap[];
  readonly secrets?: readonly Secret[];
  readonly steps: readonly Step[];
}

export const usesRegistry = ({ spec }: Scenario): boolean => JSON.stringify(spec).includes(`"${REGISTRY}/`);

/** By the name of the pod. */
export type Scenarios = Readonly<Record<string, Scenario>>;
