import { DEFAULT_SETTINGS, SIDECAR_POLICIES } from "@podferry/core";
import * as z from "zod";

const { lifecycle } = DEFAULT_SETTINGS;

const sitePath = z
  .string()
  .startsWith("/", "must be an absolute path, since it is one on the machine that runs the pod");
const permission = (description: string): z.ZodDefault<z.ZodBoolean> =>
  z.boolean().default(false).describe(description);

const images = z.strictObject({
  rewrite: z
    .array(
      z.strictObject({
        from: z.string().min(1).describe("Such as docker.io/."),
        to: z.string().describe("Such as mirror.example.org/."),
      }),
    )
    .default([])
    .describe("Replaces the start of image names. The first rule that matches applies."),
});

const backoff = z
  .strictObject({
    initialSeconds: z.number().positive().default(lifecycle.backoff.initialSeconds).describe("The first delay."),
    maxSeconds: z.number().positive().default(lifecycle.backoff.maxSeconds).describe("The delay doubles up to this."),
  })
  .refine(({ initialSeconds, maxSeconds }) => initialSeconds <= maxSeconds, {
    path: ["maxSeconds"],
    error: "must be at least initialSeconds",
  });

const security = z.strictObject({
  trustPods: permission(
    "Let node and serve run pods without isolation: with the plain launcher, as root, or with probes of other hosts.",
  ),
  allowPrivileged: permission("Allow privileged containers."),
  allowHostNamespaces: permission("Allow hostNetwork, hostPID and hostIPC."),
  allowedHostPaths: z.array(sitePath).default([]).describe("hostPath volumes must lie under one of these."),
});

const volumes = z.strictObject({
  claims: z
    .record(z.string().regex(/^[a-z0-9-]+\/[a-z0-9.-]+$/, "must have the form NAMESPACE/CLAIM"), sitePath)
    .default({})
    .describe("The directory for each PersistentVolumeClaim, by NAMESPACE/CLAIM."),
});

/** The whole file. `backend`, `node` and `server` are checked further by their owners. */
export const configSchema = z.strictObject({
  $schema: z.string().optional().describe("For editors."),
  stateDir: z
    .string()
    .min(1)
    .optional()
    .describe("Where pods' records, logs and volumes are kept. Default: podferry in XDG_STATE_HOME or ~/.local/state."),
  backend: z.looseObject({ type: z.string().min(1).default("local") }).prefault({}),
  images: images.prefault({}),
  lifecycle: z
    .strictObject({
      sidecarPolicy: z
        .enum(SIDECAR_POLICIES)
        .default(lifecycle.sidecarPolicy)
        .describe("What sidecars must have reached before later containers start."),
      backoff: backoff.prefault({}).describe("Delays between restarts, and between image pulls."),
    })
    .prefault({}),
  security: security.prefault({}),
  volumes: volumes.prefault({}),
  node: z.looseObject({}).optional(),
  server: z.looseObject({}).optional(),
});
