import type { Logger } from "./logger.ts";
import type { Provider } from "./provider.ts";
import type { ContainerRuntime } from "./runtime.ts";
import type { Session } from "./session.ts";
import type { Settings } from "./settings.ts";

type PathSegment = PropertyKey | { readonly key: PropertyKey };

type Validation<Config> =
  | { readonly value: Config; readonly issues?: undefined }
  | { readonly issues: readonly { readonly message: string; readonly path?: readonly PathSegment[] | undefined }[] };

/** The part of Standard Schema that podferry uses, so a zod, valibot or arktype schema fits. */
export interface ConfigSchema<Config> {
  readonly "~standard": { readonly validate: (value: unknown) => Validation<Config> | Promise<Validation<Config>> };
}

export interface BackendContext {
  /** Locked for this process. A backend keeps files of its own under `backend/` in it. */
  readonly stateDir: string;
  /** Random and stable for the state directory: label every container and job with it. */
  readonly ownerId: string;
  /** Whether the pods are other people's, as under `node` and `serve`, and not the caller's own. */
  readonly servesOthers: boolean;
  /** For the caller's own pods, `security.trustPods` is set. */
  readonly settings: Settings;
  readonly log: Logger;
  /** Whether the caller may yet offer this pod to `create` or `adopt`. Until it no longer may, remove nothing of it as an orphan. */
  awaitsPod?(uid: string): boolean;
  /** Makes a path from the config absolute. */
  resolvePath(path: string): string;
  /** The directory that `SandboxSpec.dir` names for this pod. */
  sandboxDir(podUid: string): string;
  /** Puts the lifecycle engine on a runtime, and adopts the pods in the state directory. */
  createProvider(runtime: ContainerRuntime): Promise<Provider>;
}

/** One line of `podferry doctor`. */
export interface Check {
  readonly name: string;
  readonly result: "ok" | "warning" | "failed";
  readonly detail: string;
  readonly fix?: string;
}

/** The machine whose directories `volumes.claims` names. */
export interface ClaimHost {
  /** Where `podferry run` keeps the claims to which the config gives no path. */
  readonly claimsDir: string;
  /** Runs POSIX sh there, with `args` as `$1` and so on. */
  exec(script: string, args: readonly string[]): Promise<Omit<Session, "resize">>;
  close(): Promise<void>;
}

/** The default export of a backend's module. */
export interface Backend<Config = unknown> {
  readonly apiVersion: 1;
  readonly name: string;
  /** Checks the config's `backend` section, less its `type`. Without it, that section takes no other key. */
  readonly configSchema?: ConfigSchema<Config>;
  /** An unreachable site should not fail this: pods must still be adopted, and `health` tells the cause. */
  open(config: Config, context: BackendContext): Promise<Provider>;
  /** For `podferry cp`, and for the claims in a pod file. Nothing if podferry cannot reach those directories. */
  openClaimHost?(
    config: Config,
    context: Pick<BackendContext, "stateDir" | "resolvePath"> & { readonly namespace: string },
  ): ClaimHost | undefined;
  /** Gets a scratch state directory, so it can run beside a daemon. */
  doctor?(config: Config, context: BackendContext): AsyncIterable<Check>;
}
