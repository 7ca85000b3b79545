import { X509Certificate } from "node:crypto";
import { mkdir, readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { createSecureContext } from "node:tls";
import { type Logger, messageOf, type ObjectMeta } from "@podferry/core";
import { writeFileAtomically } from "@podferry/system/files";
import { repeat } from "@podferry/system/repeat";
import type { ApiClient } from "../api/client.ts";
import { listWatch, named, single } from "../api/list-watch.ts";
import type { NodeConfig } from "../config.ts";
import { type KeyPair, type Subject, signingRequest } from "./issue.ts";

const PATH = "/apis/certificates.k8s.io/v1/certificatesigningrequests";
const RENEW_AT_FRACTION = 0.7;
const AFTER_DENIAL_MS = 15 * 60_000;
/** Bounds the requests if a signer's certificates are due as soon as they are issued. */
const MIN_INTERVAL_MS = 5000;

interface SigningRequest {
  readonly metadata: ObjectMeta & { readonly name: string };
  readonly status?: { readonly certificate?: string; readonly conditions?: readonly { readonly type: string }[] };
}

export interface CsrOptions {
  readonly api: ApiClient;
  readonly csr: NonNullable<NodeConfig["tls"]["csr"]>;
  readonly subject: Subject;
  /** Keeps the certificate and its key, so that a restart needs no new approval. */
  readonly file: string;
  readonly log: Logger;
  readonly signal: AbortSignal;
}

export async function storedPair({ file, subject }: CsrOptions): Promise<KeyPair | undefined> {
  try {
    const pem = await readFile(file, "utf8");
    const certificate = new X509Certificate(pem);
    createSecureContext({ cert: pem, key: pem });
    const fits = certificate.checkIP(subject.address) && Date.parse(certificate.validTo) > Date.now();
    return fits ? { cert: pem, key: pem } : undefined;
  } catch {
    return undefined;
  }
}

function renewAtMs({ cert }: KeyPair): number {
  const { validFrom, validTo } = new X509Certificate(cert);
  return Date.parse(validFrom) + (Date.parse(validTo) - Date.parse(validFrom)) * RENEW_AT_FRACTION;
}

/** The certificate, or nothing if the request was denied, failed or removed. */
function outcomeOf(name: string, { api, log, signal }: CsrOptions): Promise<string | undefined> {
  const done = new AbortController();
  return new Promise<string | undefined>((resolve) => {
    const seen = (request: SigningRequest | undefined): void => {
      const { certificate, conditions = [] } = request?.status ?? {};
      if (certificate) resolve(Buffer.from(certificate, "base64").toString());
      else if (!request || conditions.some(({ type }) => type === "Denied" || type === "Failed")) resolve(undefined);
    };
    const failed = (error: unknown): void => log.warn({ error: messageOf(error) }, "cannot watch the signing request");
    listWatch(api, named(PATH, name), single(seen, failed), AbortSignal.any([signal, done.signal]));
  }).finally(() => done.abort());
}

/** Requests a certificate whenever there is none or it is due, until aborted. */
export function keepIssued(options: CsrOptions, first: KeyPair | undefined, onIssued: (pair: KeyPair) => void): void {
  const { api, csr, subject, file, log, signal } = options;
  let dueAtMs = first ? renewAtMs(first) : 0;
  const step = async (): Promise<number> => {
    if (Date.now() < dueAtMs) return dueAtMs - Date.now();
    const { request, key } = await signingRequest(subject);
    const { metadata } = await api.post<SigningRequest>(PATH, {
      metadata: { generateName: `podferry-${subject.nodeName}-` },
      spec: { ...csr, request: Buffer.from(request).toString("base64"), usages: ["digital signature", "server auth"] },
    });
    log.info({ csr: metadata.name }, "requested a serving certificate: approve it with kubectl certificate approve");
    const cert = await outcomeOf(metadata.name, options);
    if (cert === undefined) {
      log.warn({ csr: metadata.name }, "no serving certificate was issued; will ask again later");
      return AFTER_DENIAL_MS;
    }
    onIssued({ cert, key });
    dueAtMs = renewAtMs({ cert, key });
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFileAtomically(file, `${cert.trim()}\n${key}`, { sync: true });
    return MIN_INTERVAL_MS;
  };
  void repeat(step, (error) => log.warn({ error: messageOf(error) }, "cannot get a serving certificate"), signal);
}
