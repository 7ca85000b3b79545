import { type HostPort, splitHostPort } from "@podferry/system/host-port";
import * as z from "zod";

const file = z.string().min(1);
const names = z.array(z.string().min(1));
const seconds = z.number().positive();

export type ListenAddress = { readonly path: string } | HostPort;

export function parseListenAddress(text: string): ListenAddress | undefined {
  return /^unix:\/\/./.test(text) ? { path: text.slice("unix://".length) } : splitHostPort(text);
}

const authSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("none") }).describe("No check. Only for loopback or a unix socket."),
  z.strictObject({
    type: z.literal("bearer"),
    tokenFile: file.describe("Accepted tokens, one a line. Read on each request, so they can be rotated."),
  }),
  z
    .strictObject({
      type: z.literal("oidc"),
      issuer: z.url({ protocol: /^https?$/ }).describe("The `iss` of tokens. Keys are found by OpenID discovery."),
      audience: z.string().min(1).describe("Must be in the token's `aud`."),
      allowedSubjects: names.default([]).describe("A token passes if its `sub` is listed here."),
      allowedGroups: names.default([]).describe("A token also passes if it has one of these groups."),
      groupsClaim: z.string().min(1).default("groups").describe("The claim that lists a token's groups."),
    })
    .refine((oidc) => oidc.allowedSubjects.length + oidc.allowedGroups.length > 0, {
      path: ["allowedSubjects"],
      error: "list allowedSubjects or allowedGroups, or every user of the issuer could run pods here",
    }),
  z.strictObject({
    type: z.literal("mtls"),
    clientCaFile: file.describe("The authority that signs client certificates."),
    allowedSubjects: names.min(1).optional().describe("Common names that pass. Default: all that it signed."),
  }),
]);

export const serverConfigSchema = z.strictObject({
  listen: z
    .string()
    .refine((text) => parseListenAddress(text) !== undefined, "must be HOST:PORT or unix:///PATH")
    .default("127.0.0.1:4000")
    .describe("HOST:PORT, or unix:///PATH for a socket that only this user can open."),
  auth: authSchema.optional().describe("How callers prove who they are. Required, except on a unix socket."),
  tls: z
    .strictObject({ certFile: file.describe("The certificate, with its chain."), keyFile: file.describe("Its key.") })
    .optional()
    .describe("Serve HTTPS. Renewals are picked up."),
  skipDownwardAPIResolution: z
    .boolean()
    .default(false)
    .describe(
      "Set it as interLink's virtual kubelet has it. That then leaves `$(NAME)` in a pod's own `env` values for this server to expand.",
    ),
  limits: z
    .strictObject({
      maxBodyBytes: z
        .int()
        .positive()
        .max(256 * 2 ** 20)
        .default(64 * 2 ** 20)
        .describe("The largest request body."),
      maxStreams: z.int().positive().default(1024).describe("Logs, watches and sessions that may be open at once."),
    })
    .prefault({})
    .describe("Requests past these are refused."),
  retention: z
    .strictObject({
      deletedSeconds: seconds.default(60).describe("How long a deleted pod's final status can still be asked for."),
      endedSeconds: seconds.default(7 * 86_400).describe("How long an ended pod's logs wait for a delete."),
      abandonedSeconds: seconds
        .default(86_400)
        .describe("Stop a pod that nobody has asked about for this long, counting only time when callers were there."),
    })
    .prefault({})
    .describe("For the pods of stock interLink callers, whose deletes can be lost."),
});

export type ServerConfig = z.infer<typeof serverConfigSchema>;
