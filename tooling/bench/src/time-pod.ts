import type { PodSpec, PodStatus, Provider } from "@podferry/core";
import { containersOf } from "@podferry/core/spec";
import { isTerminal } from "@podferry/core/status";
import { defaultedPod, type TestProvider } from "@podferry/testkit/test-provider";
import { elapsedMs } from "./measure.ts";

/** Polling would add its interval to the figure. */
function finalStatus(provider: Provider): Promise<PodStatus> {
  return new Promise((resolve) => {
    const stop = provider.watch((change) => {
      if (change.type !== "status" || !isTerminal(change.pod.status)) return;
      resolve(change.pod.status);
      stop();
    });
  });
}

/** From the create to the final status. `output` is that of all containers, in their order. */
export async function timePod(rig: TestProvider, spec: PodSpec): Promise<{ ms: number; output: string }> {
  const pod = defaultedPod(spec);
  const { uid } = pod.metadata;
  const ended = finalStatus(rig.provider);
  const ms = await elapsedMs(async () => {
    const created = await rig.provider.create({ pod });
    const status = created.outcome === "accepted" ? await ended : undefined;
    if (status?.phase !== "Succeeded") throw new Error(`the pod did not succeed: ${JSON.stringify(status ?? created)}`);
  });
  const logs = await Promise.all(containersOf(pod).map(({ container }) => rig.logs(uid, container.name)));
  await rig.provider.forget(uid);
  return { ms, output: logs.join("") };
}
