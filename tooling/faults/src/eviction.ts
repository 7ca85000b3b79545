import { setTimeout as sleep } from "node:timers/promises";
import { waitUntil } from "@podferry/testkit/eventually";
import type { TestNode } from "@podferry/testkit/test-node";

/** How long the campaign's cluster leaves pods on an unreachable node, in place of five minutes. */
export const EVICTION_SECONDS = 3;

const NODES = "/api/v1/nodes";

/** With the daemon down, waits until Kubernetes has evicted whatever it is going to. */
export async function outlastEviction({ cluster, nodeName }: TestNode): Promise<void> {
  // Kubernetes evicts nothing while every node is down. So there is a healthy one only now, and no other fault evicts.
  const name = `${nodeName}-healthy`;
  await cluster.api("POST", NODES, { metadata: { name } });
  const isGivenUp = async (): Promise<boolean> => {
    const ready = { type: "Ready", status: "True", lastHeartbeatTime: new Date().toISOString() };
    await cluster.api("PATCH", `${NODES}/${name}/status`, { status: { conditions: [ready] } });
    const { spec } = await cluster.api<{ spec: { taints?: { key: string; effect: string }[] } }>(
      "GET",
      `${NODES}/${nodeName}`,
    );
    return (spec.taints ?? []).some(
      ({ key, effect }) => key === "node.kubernetes.io/unreachable" && effect === "NoExecute",
    );
  };
  try {
    await waitUntil("Kubernetes to give the node up", isGivenUp);
    await sleep((EVICTION_SECONDS + 2) * 1000);
  } finally {
    await cluster.api("DELETE", `${NODES}/${name}`);
  }
}
