import { htcondorBackend, slurmBackend } from "@podferry/backend-batch";
import { batchCapabilities } from "@podferry/backend-batch/capabilities";
import { dockerCapabilities } from "@podferry/backend-docker/capabilities";
import { localCapabilities } from "@podferry/backend-local/runtime";
import type { Backend, Capabilities, Feature } from "@podferry/core";
import { FEATURES, withEngineFeatures } from "@podferry/core/admission";
import { upstreamCapabilities } from "@podferry/interlink/capabilities";
import { GENERATED_NOTICE, table } from "./markdown.ts";

const POD_IPS = { own: "its own", host: "the host's", none: "none" };

async function defaultConfig<Config>(backend: Backend<Config>): Promise<Config> {
  const result = await backend.configSchema?.["~standard"].validate({ workDir: "/work" });
  if (result === undefined || result.issues) throw new Error(`${backend.name} needs more config than a workDir`);
  return result.value;
}

async function columns(): Promise<Readonly<Record<string, Capabilities>>> {
  const local = (launcher: Parameters<typeof localCapabilities>[0]): Capabilities =>
    withEngineFeatures(localCapabilities(launcher, { trusted: launcher === "plain" }));
  return {
    local: local("native"),
    "local, Apptainer": local("apptainer"),
    "local, bubblewrap": local("bubblewrap"),
    "local, plain": local("plain"),
    Docker: withEngineFeatures(dockerCapabilities(true)),
    Slurm: batchCapabilities("slurm", await defaultConfig(slurmBackend)),
    HTCondor: batchCapabilities("htcondor", await defaultConfig(htcondorBackend)),
    "stock interLink": upstreamCapabilities([]),
  };
}

function cell({ supports, gaps }: Capabilities, feature: Feature): string {
  if (supports.includes(feature)) return "yes";
  if (FEATURES[feature].fields === undefined) return "no";
  return (gaps?.[feature]?.action ?? FEATURES[feature].action) === "warn" ? "warns" : "refuses";
}

export async function featureTable(): Promise<string> {
  const backends = await columns();
  const declared = Object.values(backends);
  const rows = (Object.keys(FEATURES) as Feature[]).map((feature) => [
    FEATURES[feature].summary,
    `\`${feature}\``,
    ...declared.map((capabilities) => cell(capabilities, feature)),
  ]);
  const podIps = ["pod IP", "`podIp`", ...declared.map(({ podIp }) => POD_IPS[podIp])];
  return `# Features by backend

${GENERATED_NOTICE}

This table comes from the capabilities that each backend declares, which also drive admission and the conformance suite.
Init containers, phases, exit codes and environment variables need no capability.

- **refuses**: a pod that asks for the feature does not run, and the refusal names the field.
- **warns**: the pod runs without it, and an \`UnsupportedField\` event names the field.
- **no**: no pod field asks for it. An operation such as \`kubectl exec\` fails with the reason.

${table(["Feature", "Capability", ...Object.keys(backends)], [...rows, podIps])}

The columns assume each backend's default config, an ordinary user, a Docker daemon that can see \`stateDir\`, and user
namespaces on batch nodes. With subordinate ids \`fsGroup\` is whole, and with a delegated cgroup CPU limits hold: see
[images](images.md). Privileged containers, host paths, host namespaces and claims also need the
[config](config.md)'s consent. Through \`podferry serve\`, the interlink backend has the features of the backend behind it.
`;
}
