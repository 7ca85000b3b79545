import * as z from "zod";

const file = z.string().min(1);
const seconds = z.number().positive().max(86_400);

function isSiteUrl(text: string): boolean {
  if (/^unix:\/\/./.test(text)) return true;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return (
    url !== undefined && /^https?:$/.test(url.protocol) && url.username + url.password + url.search + url.hash === ""
  );
}

const oauth2Schema = z
  .strictObject({
    tokenUrl: z.url({ protocol: /^https?$/ }).describe("The issuer's token endpoint."),
    clientId: z.string().min(1).describe("The client's id at the issuer."),
    clientSecretFile: file.optional().describe("The client's secret. A public client has none."),
    refreshTokenFile: file
      .optional()
      .describe("Use the refresh grant, not client credentials. A rotated token is written back to this file."),
    scopes: z.array(z.string().min(1)).default([]).describe("The scopes to ask for."),
    audience: z.string().min(1).optional().describe("The audience to ask for, where the issuer takes one."),
  })
  .refine(({ clientSecretFile, refreshTokenFile }) => (clientSecretFile ?? refreshTokenFile) !== undefined, {
    path: ["clientSecretFile"],
    error: "set clientSecretFile for the client-credentials grant, or refreshTokenFile for the refresh grant",
  });

const tlsSchema = z
  .strictObject({
    caFile: file.optional().describe("The authority that signed the site's certificate. Default: the system's."),
    certFile: file.optional().describe("A client certificate, for mTLS."),
    keyFile: file.optional().describe("That certificate's key."),
    serverName: z.string().min(1).optional().describe("The name on the site's certificate, if not the URL's."),
  })
  .refine(({ certFile, keyFile }) => (certFile === undefined) === (keyFile === undefined), {
    path: ["keyFile"],
    error: "certFile and keyFile go together",
  });

export const interlinkConfigSchema = z
  .strictObject({
    url: z
      .string()
      .refine(isSiteUrl, "must be http://, https:// or unix:///PATH, without a password or query")
      .describe("The site: `podferry serve`, an interLink API server or an interLink plugin."),
    protocol: z
      .enum(["auto", "extension", "api-server", "plugin"])
      .default("auto")
      .describe("What the site speaks. `auto` asks it."),
    tokenFile: file.optional().describe("A bearer token. Read on each request, so it can be replaced."),
    oauth2: oauth2Schema.optional().describe("Get bearer tokens from an OAuth2 issuer."),
    tls: tlsSchema.optional().describe("For an https:// site. The files are read on each request."),
    requestTimeoutSeconds: seconds.default(60).describe("How long the site may take to answer."),
    stock: z
      .strictObject({
        pollIntervalSeconds: seconds.default(5).describe("The pause between status requests."),
        createTimeoutSeconds: seconds
          .default(600)
          .describe("Fail a pod whose create got no answer if the site has not reported it after this long."),
        features: z
          .array(
            z.enum([
              "sidecars",
              "restarts",
              "probes",
              "hooks",
              "runAsUser",
              "privileged",
              "hostPath",
              "persistentVolumeClaims",
            ]),
          )
          .default([])
          .describe("What the site's plugin honours beyond the basics. Stock sites cannot say."),
      })
      .prefault({})
      .describe("For a site without podferry's extension."),
  })
  .refine(({ tokenFile, oauth2 }) => tokenFile === undefined || oauth2 === undefined, {
    path: ["oauth2"],
    error: "use either tokenFile or oauth2",
  })
  .refine(({ url, tls }) => tls === undefined || /^https:/i.test(url), {
    path: ["tls"],
    error: "needs an https:// url",
  });

export type InterlinkConfig = z.infer<typeof interlinkConfigSchema>;
