import { join } from "node:path";
import type { SecureContextOptions } from "node:tls";
import { type ConfigMap, messageOf, type ObjectMeta } from "@podferry/core";
import { repeat } from "@podferry/system/repeat";
import { listWatch, named, single } from "../api/list-watch.ts";
import { pathIn } from "../api/paths.ts";
import type { NodeConfig } from "../config.ts";
import { type CsrOptions, keepIssued, storedPair } from "./csr.ts";
import { readTlsFiles, type TlsFiles } from "./files.ts";
import { selfSigned } from "./issue.ts";

const FILE_POLL_MS = 2000;

/** Where the API server publishes the CA that signs its clients' certificates. */
export const CLIENT_CA_CONFIG_MAP = { namespace: "kube-system", name: "extension-apiserver-authentication" };

interface ServingTlsOptions extends Omit<CsrOptions, "csr" | "file"> {
  readonly tls: NodeConfig["tls"];
  readonly stateDir: string;
  readonly resolvePath: (path: string) => string;
}

/** The kubelet API's certificate and client CA, both of which can change while it serves. */
export class ServingTls {
  onChange: () => void = () => {};
  private parts: TlsFiles = {};

  private constructor(private readonly options: ServingTlsOptions) {}

  static async open(options: ServingTlsOptions): Promise<ServingTls> {
    const serving = new ServingTls(options);
    await serving.followFiles();
    await Promise.all([
      options.tls.certFile === undefined && serving.obtainCertificate(),
      options.tls.clientCaFile === undefined && serving.followClusterCa(),
    ]);
    return serving;
  }

  /** Without a list of its own, Node would trust every public CA to name our callers. */
  get current(): SecureContextOptions {
    return { ...this.parts, ca: this.parts.ca ? [this.parts.ca] : [] };
  }

  private set(parts: TlsFiles): void {
    const next = { ...this.parts, ...parts };
    if (JSON.stringify(next) === JSON.stringify(this.parts)) return;
    if (this.parts.cert && next.cert !== this.parts.cert) this.options.log.info({}, "serving a new certificate");
    this.parts = next;
    this.onChange();
  }

  private async followFiles(): Promise<void> {
    const { tls, resolvePath, log, signal } = this.options;
    if (tls.certFile === undefined && tls.clientCaFile === undefined) return;
    const read = async (): Promise<number> => {
      this.set(await readTlsFiles(tls, resolvePath));
      return FILE_POLL_MS;
    };
    await read();
    void repeat(read, (error) => log.warn({ error: messageOf(error) }, "keeping the old certificate"), signal);
  }

  private async obtainCertificate(): Promise<void> {
    const { tls, subject, stateDir } = this.options;
    const csr = tls.csr && { ...this.options, csr: tls.csr, file: join(stateDir, "node", "serving.pem") };
    const stored = csr && (await storedPair(csr));
    this.set(stored ?? (await selfSigned(subject)));
    if (csr) keepIssued(csr, stored, (pair) => this.set(pair));
  }

  /** Resolves after the first try, since a node that takes tokens only can still run pods. */
  private followClusterCa(): Promise<void> {
    const { api, log, signal } = this.options;
    const { namespace, name } = CLIENT_CA_CONFIG_MAP;
    return new Promise((resolve) => {
      const seen = (configMap: (ConfigMap & { readonly metadata: ObjectMeta }) | undefined): void => {
        this.set({ ca: configMap?.data?.["client-ca-file"] });
        resolve();
      };
      const failed = (error: unknown): void => {
        log.warn(
          { error: messageOf(error) },
          "cannot read the cluster's client CA; allow it, or set node.tls.clientCaFile",
        );
        resolve();
      };
      listWatch(api, named(pathIn(namespace, "configmaps"), name), single(seen, failed), signal);
    });
  }
}
