import { text } from "node:stream/consumers";
import type { Check, Provider } from "@podferry/core";
import { describeFindings } from "@podferry/core/admission";
import { reportWhen } from "@podferry/provider-kit";
import { type HostPort, joinHostPort } from "@podferry/system/host-port";
import { apiServiceAt, serviceVariables } from "../inputs/service-env.ts";
import { CONTAINER, endedOrStuck, RUN_WAIT_MS, removeTrial, STOP_WAIT_MS, trialPod, untested } from "./trial-pod.ts";

const NAME = "API server from a pod";
const UNREACHABLE = 7;

/** Where commands come from the host, no one tool can be counted on. */
const SCRIPT = `h=$KUBERNETES_SERVICE_HOST p=$KUBERNETES_SERVICE_PORT
if command -v bash >/dev/null && command -v timeout >/dev/null; then timeout 5 bash -c ': <"/dev/tcp/$0/$1"' "$h" "$p"
elif command -v nc >/dev/null; then nc -w 5 "$h" "$p" </dev/null
else echo "the pod has neither bash nor nc"; exit 1
fi || exit ${UNREACHABLE}`;

async function judge(provider: Provider, uid: string, address: string): Promise<Check> {
  const { status = {} } = (await reportWhen(provider, uid, endedOrStuck, RUN_WAIT_MS)) ?? {};
  const { terminated, waiting } = status.containerStatuses?.[0]?.state ?? {};
  if (terminated?.exitCode === 0) return { name: NAME, result: "ok", detail: `a pod connected to ${address}` };
  if (terminated?.exitCode === UNREACHABLE) {
    const fix =
      "set node.apiAddressForPods to an address that pods can reach and that the API server's certificate names";
    return { name: NAME, result: "failed", detail: `a pod cannot connect to ${address}`, fix };
  }
  const logs = provider.logs({ uid, container: CONTAINER, limitBytes: 500 }, AbortSignal.timeout(STOP_WAIT_MS));
  const output = await logs.then(text).catch(() => "");
  const why = output.trim() || waiting?.message || terminated?.message || status.message;
  return untested(NAME, why || `the pod was still ${status.phase ?? "unknown"} after ${RUN_WAIT_MS / 1000} s`);
}

/** Runs a pod that dials the address which pods are given for the API server. */
export async function checkApiFromPod(provider: Provider, address: HostPort): Promise<Check> {
  const pod = trialPod(SCRIPT);
  const { uid } = pod.metadata;
  const result = await provider.create({ pod, serviceEnv: serviceVariables(apiServiceAt(address)) });
  if (result.outcome === "refused") return untested(NAME, describeFindings(result.refusals));
  try {
    return await judge(provider, uid, joinHostPort(address));
  } finally {
    await removeTrial(provider, uid);
  }
}
