import { randomUUID } from "node:crypto";
import type { Check, Pod, PodReport, Provider } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";
import { reportWhen } from "@podferry/provider-kit";

const IMAGE = "busybox:1.36";
export const CONTAINER = "dial";
export const RUN_WAIT_MS = 120_000;
export const STOP_WAIT_MS = 30_000;

export function trialPod(script: string): Pod {
  const container = { name: CONTAINER, image: IMAGE, imagePullPolicy: "IfNotPresent", command: ["sh", "-c", script] };
  return {
    metadata: { name: "podferry-doctor", namespace: "default", uid: randomUUID() },
    spec: { restartPolicy: "Never", terminationGracePeriodSeconds: 1, containers: [container] },
  };
}

export function endedOrStuck({ status }: PodReport): boolean {
  return isTerminal(status) || /Err|BackOff|Invalid/.test(status.containerStatuses?.[0]?.state?.waiting?.reason ?? "");
}

export function untested(name: string, why: string): Check {
  return { name, result: "warning", detail: `not tested: ${why}`, fix: `let the backend run a pod of ${IMAGE}` };
}

export async function removeTrial(provider: Provider, uid: string): Promise<void> {
  await provider.delete(uid, { gracePeriodSeconds: 0 });
  const last = await reportWhen(provider, uid, ({ status }) => isTerminal(status), STOP_WAIT_MS);
  if (isTerminal(last?.status)) await provider.forget(uid);
}
