import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseAllDocuments } from "yaml";
import type { Cluster } from "./cluster.ts";
import { runProgram } from "./run-program.ts";

export const CHART = fileURLToPath(new URL("../../../deploy/helm/podferry", import.meta.url));

const INSTALL_HELM =
  '[ -x "$0/bin/helm" ] || micromamba create -qy -p "$0" -c conda-forge kubernetes-helm; : >"$0/ready"';

interface Manifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly namespace?: string };
}

/** Runs Helm, which is installed beside the lab's cluster on first use. */
export async function helm(cluster: Cluster, args: readonly string[], values: object = {}): Promise<string> {
  const prefix = join(dirname(cluster.dir), "helm");
  if (!existsSync(join(prefix, "ready")))
    await runProgram("flock", [`${prefix}.lock`, "sh", "-ec", INSTALL_HELM, prefix]);
  const env = { KUBECONFIG: cluster.kubeconfig };
  return runProgram(join(prefix, "bin", "helm"), args, { input: JSON.stringify(values), env });
}

function collectionOf({ apiVersion, kind, metadata: { namespace } }: Manifest): string {
  const group = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
  return `${group}${namespace ? `/namespaces/${namespace}` : ""}/${kind.toLowerCase()}s`;
}

/** Makes the chart's service account and roles for the node `name`, in the namespace `name`. Returns their paths. */
export async function grantChartRoles(cluster: Cluster, name: string, values: object): Promise<readonly string[]> {
  const args = ["template", name, CHART, "--namespace", name, "--values", "-"];
  const rendered = await helm(cluster, args, { ...values, daemon: { enabled: false } });
  const manifests = parseAllDocuments(rendered).flatMap((document) => (document.toJS() as Manifest | null) ?? []);
  await Promise.all(manifests.map((manifest) => cluster.api("POST", collectionOf(manifest), manifest)));
  return manifests.map((manifest) => `${collectionOf(manifest)}/${manifest.metadata.name}`);
}
