export const SIDECAR_POLICIES = ["started", "strict", "ready", "strict-ready"] as const;
export type SidecarPolicy = (typeof SIDECAR_POLICIES)[number];

/** The config sections that hold for every backend. Plain JSON, without secrets. */
export interface Settings {
  readonly images: { readonly rewrite: readonly { readonly from: string; readonly to: string }[] };
  readonly lifecycle: {
    readonly sidecarPolicy: SidecarPolicy;
    readonly backoff: { readonly initialSeconds: number; readonly maxSeconds: number };
  };
  readonly security: {
    readonly trustPods: boolean;
    readonly allowPrivileged: boolean;
    readonly allowHostNamespaces: boolean;
    readonly allowedHostPaths: readonly string[];
  };
  /** `claims` maps `NAMESPACE/CLAIM` to an absolute path on the machine that runs the pod. */
  readonly volumes: { readonly claims: Readonly<Record<string, string>> };
}

export const DEFAULT_SETTINGS: Settings = {
  images: { rewrite: [] },
  lifecycle: { sidecarPolicy: "started", backoff: { initialSeconds: 10, maxSeconds: 300 } },
  security: { trustPods: false, allowPrivileged: false, allowHostNamespaces: false, allowedHostPaths: [] },
  volumes: { claims: {} },
};
