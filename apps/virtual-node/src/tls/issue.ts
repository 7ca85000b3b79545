import "reflect-metadata";
import { KeyObject, webcrypto } from "node:crypto";
import * as x509 from "@peculiar/x509";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const SELF_SIGNED_LIFE_MS = 10 * 365 * 24 * 3600_000;
const CLOCK_SKEW_MS = 3600_000;

export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

export interface Subject {
  readonly nodeName: string;
  readonly address: string;
}

async function newIdentity({ nodeName, address }: Subject): Promise<{
  readonly key: string;
  readonly template: x509.Pkcs10CertificateRequestCreateParams & { readonly name: string };
}> {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const names = new x509.SubjectAlternativeNameExtension([{ type: "ip", value: address }]);
  return {
    key: KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }).toString(),
    // The subject that the signer kubernetes.io/kubelet-serving demands.
    template: {
      name: `O=system:nodes, CN=system:node:${nodeName}`,
      keys,
      signingAlgorithm: ALGORITHM,
      extensions: [names],
    },
  };
}

export async function selfSigned(subject: Subject): Promise<KeyPair> {
  const { key, template } = await newIdentity(subject);
  const validity = {
    notBefore: new Date(Date.now() - CLOCK_SKEW_MS),
    notAfter: new Date(Date.now() + SELF_SIGNED_LIFE_MS),
  };
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({ ...template, ...validity });
  return { cert: certificate.toString("pem"), key };
}

export async function signingRequest(subject: Subject): Promise<{ readonly request: string; readonly key: string }> {
  const { key, template } = await newIdentity(subject);
  return { request: (await x509.Pkcs10CertificateRequestGenerator.create(template)).toString("pem"), key };
}
