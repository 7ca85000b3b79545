import {
  type Admission,
  type Capabilities,
  type Feature,
  type Finding,
  type Pod,
  type Settings,
  SIDECAR_POLICIES,
} from "../../contracts/index.ts";
import { SIDECAR_POLICY_ANNOTATION } from "../lifecycle/plan.ts";
import { containersOf, DNS_LABEL, isAutomaticTokenVolume, mountedVolumes } from "../spec/containers.ts";
import { describeGap, FEATURES } from "./features.ts";
import { each, inContainers } from "./findings.ts";
import { policyRefusals } from "./policy.ts";
import { LIMITS } from "./unsupported.ts";

type Verdict = Finding & { readonly action: "warn" | "refuse" };

/** Names become file names, and not every pod has been through an API server. */
function malformed(pod: Pod): Finding[] {
  const groups = [
    containersOf(pod).map(({ container, field }) => ({ name: container.name, field })),
    mountedVolumes(pod).map(({ volume, field }) => ({ name: volume.name, field })),
  ];
  const findings = groups.flatMap((group) =>
    group
      .filter(({ name }, index) => !DNS_LABEL.test(name) || group.findIndex((other) => other.name === name) < index)
      .map(({ field }) => ({
        field: `${field}.name`,
        message: "use a unique name of up to 63 lower-case letters, digits and '-'",
      })),
  );
  if (pod.spec.containers.length === 0)
    findings.push({ field: "spec.containers", message: "add at least one container" });
  const policy = pod.metadata.annotations?.[SIDECAR_POLICY_ANNOTATION];
  if (policy !== undefined && !SIDECAR_POLICIES.some((known) => known === policy)) {
    findings.push({
      field: `metadata.annotations[${SIDECAR_POLICY_ANNOTATION}]`,
      message: `use one of ${SIDECAR_POLICIES.join(", ")}`,
    });
  }
  return findings;
}

/** Where pods share their machine's network, these are so already. */
function givenByHostNetwork(pod: Pod): string[] {
  const samePorts = inContainers((c) =>
    each("ports", c.ports, "hostPort", (port) => port.hostPort === port.containerPort),
  );
  return ["spec.hostNetwork", ...samePorts(pod)];
}

function featureVerdicts(pod: Pod, capabilities: Capabilities): Verdict[] {
  const given = capabilities.podIp === "host" ? givenByHostNetwork(pod) : [];
  const lacking = (Object.keys(FEATURES) as Feature[]).filter((feature) => !capabilities.supports.includes(feature));
  const verdicts = lacking.flatMap((feature) => {
    const action = capabilities.gaps?.[feature]?.action ?? FEATURES[feature].action;
    const fields = FEATURES[feature].fields?.(pod).filter((field) => !given.includes(field)) ?? [];
    return fields.map((field) => ({ field, action, message: describeGap(capabilities, feature) }));
  });
  if (lacking.includes("images")) {
    const message = "this backend does not use the image, so it cannot find its entrypoint; give a command";
    const fields = inContainers((c) => ({ command: !c.command?.length && !c.args?.length }))(pod);
    verdicts.push(...fields.map((field): Verdict => ({ field, action: "refuse", message })));
  }
  if (lacking.includes("volumeMounts")) {
    const message = `the service account token is left out, because ${describeGap(capabilities, "volumeMounts")}`;
    const automatic = mountedVolumes(pod).filter(({ volume }) => isAutomaticTokenVolume(volume.name));
    verdicts.push(...automatic.map(({ field }): Verdict => ({ field, action: "warn", message })));
  }
  return verdicts;
}

/** Compares a pod with what the backend can do and the config allows. Each field is named at most once. */
export function admit(pod: Pod, capabilities: Capabilities, settings: Settings): Admission {
  const verdicts = [
    ...featureVerdicts(pod, capabilities),
    ...LIMITS.flatMap(({ action, message, fields }) => fields(pod).map((field) => ({ field, action, message }))),
    ...[...malformed(pod), ...policyRefusals(pod, settings)].map(
      (finding): Verdict => ({ ...finding, action: "refuse" }),
    ),
  ];
  const named = new Set<string>();
  const findings = (wanted: Verdict["action"]): Finding[] =>
    verdicts
      .filter(({ action, field }) => action === wanted && !named.has(field) && named.add(field))
      .map(({ field, message }) => ({ field, message }));
  return { refusals: findings("refuse"), warnings: findings("warn") };
}
