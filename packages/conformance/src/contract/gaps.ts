import { deepStrictEqual, ok, rejects } from "node:assert";
import type { Feature, Finding } from "@podferry/core";
import { FEATURES } from "@podferry/core/admission";
import { eventually } from "../play/waiting.ts";
import type { ProviderSubject } from "./provider-subject.ts";
import type { Trial } from "./trial.ts";

const OPERATIONS: { readonly [Name in Feature]?: (pod: ProviderSubject, container: string) => Promise<unknown> } = {
  exec: (pod, container) => pod.session({ container, command: ["true"] }),
  attach: (pod, container) => pod.session({ container }),
  portForward: (pod) => pod.connect(pod.manifest.port),
};

/** Some features have none: no pod asks to be PID 1. */
const fieldsAsking = (pod: ProviderSubject, feature: Feature): string[] =>
  FEATURES[feature].fields?.(pod.input.pod) ?? [];

/** A pod may be refused only for what the backend says that it lacks. */
export function expectHonestRefusal(
  pod: ProviderSubject,
  refusals: readonly Finding[],
  supports: readonly Feature[],
): void {
  const lacking = (Object.keys(FEATURES) as Feature[]).filter((feature) => !supports.includes(feature));
  const fields = lacking.flatMap((feature) => fieldsAsking(pod, feature));
  const unexplained = refusals.filter(({ field, message }) => !message || !fields.includes(field));
  ok(refusals.length > 0, "the pod was refused without a reason");
  deepStrictEqual({ refusedForSupportedFields: unexplained }, { refusedForSupportedFields: [] });
  deepStrictEqual(pod.statuses, [], "a refused pod was reported");
}

/** A backend that takes a pod which it cannot honour must say so, for each field and each operation. */
export async function expectWarnings(trial: Trial, pod: ProviderSubject, lacking: readonly Feature[]): Promise<void> {
  const container = pod.input.pod.spec.containers[0]?.name ?? "";
  for (const feature of lacking) {
    for (const field of fieldsAsking(pod, feature)) {
      const isNamed = (): boolean =>
        pod.events.some((e) => e.reason === "UnsupportedField" && e.message.includes(field));
      const complaint = `the backend lacks ${feature}, yet it neither refused the pod nor warned about ${field}`;
      ok(await eventually(isNamed, trial.timeoutMs), complaint);
    }
    const operation = OPERATIONS[feature];
    if (operation) await rejects(operation(pod, container), { name: "ProviderError", kind: "unsupported" });
  }
}
