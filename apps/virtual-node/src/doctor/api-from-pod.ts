import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import type { Check, Pod, PodReport, Provider } from "@podferry/core";
import { describeFindings } from "@podferry/core/admission";
import { isTerminal } from "@podferry/core/status";
import { reportWhen } from "@podferry/provider-kit";
import { type HostPort, joinHostPort } from "@podferry/system/host-port";
import { apiServiceAt, serviceVariables } from "../inputs/service-env.ts";

const NAME = "API server from a pod";
const IMAGE = "busybox:1.36";
const RUN_WAIT_MS = 120_000;
const STOP_WAIT_MS = 30_000;
const UNREACHABLE = 7;

/** Where commands come from the host, no one tool can be counted on. */
const SCRIPT = `h=$KUBERNETES_SERVICE_HOST p=$KUBERNETES_SERVICE_PORT
if command -v bash >/dev/null && command -v timeout >/dev/null; then timeout 5 bash -c ': <"/dev/tcp/$0/$1"' "$h" "$p"
elif command -v nc >/dev/null; then nc -w 5 "$h" "$p" </dev/null
else echo "the pod has neither bash nor nc"; exit 1
fi || exit ${UNREACHABLE}`;

function trialPod(): Pod {
  const container = { name: "dial", image: IMAGE, imagePullPolicy: "IfNotPresent", command: ["sh", "-c", SCRIPT] };
  return {
    metadata: { name: "podferry-doctor", namespace: "default", uid: randomUUID() },
    spec: { restartPolicy: "Never", terminationGracePeriodSeconds: 1, containers: [container] },
  };
}

function endedOrStuck({ status }: PodReport): boolean {
  return isTerminal(status) || /Err|BackOff|Invalid/.test(status.containerStatuses?.[0]?.state?.waiting?.reason ?? "");
}

function untested(why: string): Check {
  return { name: NAME, result: "warning", detail: `not tested: ${why}`, fix: `let the backend run a pod of ${IMAGE}` };
}

async function judge(provider: Provider, uid: string, address: string): Promise<Check> {
  const { status = {} } = (await reportWhen(provider, uid, endedOrStuck, RUN_WAIT_MS)) ?? {};
  const { terminated, waiting } = status.containerStatuses?.[0]?.state ?? {};
  if (terminated?.exitCode === 0) return { name: NAME, result: "ok", detail: `a pod connected to ${address}` };
  if (terminated?.exitCode === UNREACHABLE) {
    const fix =
      "set node.apiAddressForPods to an address that pods can reach and that the API server's certificate names";
    return { name: NAME, result: "failed", detail: `a pod cannot connect to ${address}`, fix };
  }
  const logs = provider.logs({ uid, container: "dial", limitBytes: 500 }, AbortSignal.timeout(STOP_WAIT_MS));
  const output = await logs.then(text).catch(() => "");
  const why = output.trim() || waiting?.message || terminated?.message || status.message;
  return untested(why || `the pod was still ${status.phase ?? "unknown"} after ${RUN_WAIT_MS / 1000} s`);
}

/** Runs a pod that dials the address which pods are given for the API server. */
export async function checkApiFromPod(provider: Provider, address: HostPort): Promise<Check> {
  const pod = trialPod();
  const { uid } = pod.metadata;
  const result = await provider.create({ pod, serviceEnv: serviceVariables(apiServiceAt(address)) });
  if (result.outcome === "refused") return untested(describeFindings(result.refusals));
  try {
    return await judge(provider, uid, joinHostPort(address));
  } finally {
    await provider.delete(uid, { gracePeriodSeconds: 0 });
    const last = await reportWhen(provider, uid, ({ status }) => isTerminal(status), STOP_WAIT_MS);
    if (isTerminal(last?.status)) await provider.forget(uid);
  }
}
