import { X509Certificate } from "node:crypto";
import { createSecureContext } from "node:tls";
import { messageOf, SetupError } from "@podferry/core";
import { readTextFile } from "@podferry/system/text";
import type { NodeConfig } from "../config.ts";

export interface TlsFiles {
  readonly cert?: string;
  readonly key?: string;
  readonly ca?: string;
}

/** What the files named under `node.tls` hold, checked. */
export async function readTlsFiles(tls: NodeConfig["tls"], resolvePath: (path: string) => string): Promise<TlsFiles> {
  const read = async (field: "certFile" | "keyFile" | "clientCaFile"): Promise<string | undefined> => {
    const path = tls[field];
    if (path === undefined) return undefined;
    try {
      const pem = await readTextFile(resolvePath(path));
      if (field !== "keyFile") new X509Certificate(pem);
      return pem;
    } catch (error) {
      throw new SetupError(`node.tls.${field}: cannot use ${path}: ${messageOf(error)}`, "name a readable PEM file");
    }
  };
  const [cert, key, ca] = await Promise.all([read("certFile"), read("keyFile"), read("clientCaFile")]);
  try {
    if (cert !== undefined) createSecureContext({ cert, key: key || "empty" });
  } catch (error) {
    const problem = `node.tls.keyFile: ${tls.keyFile} is not the key of ${tls.certFile}: ${messageOf(error)}`;
    throw new SetupError(problem, "name the certificate's private key, in PEM and without a passphrase");
  }
  return { ...(cert !== undefined && { cert, key }), ...(ca !== undefined && { ca }) };
}
