import { createInterface } from "node:readline";
import { addAbortSignal, type Readable } from "node:stream";
import {
  type Change,
  IMAGE,
  imageAlias,
  inNamespace,
  type LogOptions,
  type Manifest,
  manifestOf,
  type Scenario,
  type SeenEvent,
  type Subject,
} from "@podferry/conformance/internal";
import type { ConfigMap, Pod, PodStatus, Secret } from "@podferry/core";
import { type Cluster, unlessAbsent } from "@podferry/testkit/cluster";
import { waitUntil } from "@podferry/testkit/eventually";
import { type ApiEvent, TestNamespace } from "@podferry/testkit/test-namespace";
import { kubectlForward, kubectlSession } from "./kubectl-streams.ts";
import { labStageFor } from "./lab-stage.ts";

async function watch<Item>(
  space: TestNamespace,
  kind: string,
  signal: AbortSignal,
  onItem: (item: Item) => void,
): Promise<void> {
  // From any version: a watch for the very latest one times out while its kind is idle.
  const input = await space.cluster.stream("GET", space.path(`${kind}?watch=1&resourceVersion=0`));
  createInterface({ input: addAbortSignal(signal, input) })
    .on("line", (line) => onItem(JSON.parse(line).object))
    .on("error", () => undefined);
}

async function openLog(
  space: TestNamespace,
  pod: string,
  container: string,
  { sinceMs, ...options }: LogOptions,
): Promise<Readable> {
  const since = sinceMs === undefined ? {} : { sinceTime: new Date(sinceMs).toISOString() };
  const query = Object.entries({ container, ...options, ...since }).map(([key, value]) => `${key}=${value}`);
  return space.cluster.stream("GET", space.path(`pods/${pod}/log?${query.join("&")}`)).catch(({ message }: Error) => {
    // Only the node's own words are compared.
    throw new Error(JSON.parse(message.slice(message.indexOf("{"))).message);
  });
}

async function putObjects(space: TestNamespace, objects: Pick<Change, "configMaps" | "secrets">): Promise<void> {
  const { cluster, namespace } = space;
  const all: (ConfigMap | Secret)[] = [
    ...inNamespace("ConfigMap", namespace, objects.configMaps),
    ...inNamespace("Secret", namespace, objects.secrets),
  ];
  for (const object of all) {
    const collection = space.path(`${object.kind?.toLowerCase()}s`);
    const replaced = await cluster.api("PUT", `${collection}/${object.metadata?.name}`, object).catch(unlessAbsent);
    if (replaced === undefined) await cluster.api("POST", collection, object);
  }
}

async function update(space: TestNamespace, { pod }: Manifest, change: Change): Promise<void> {
  const { annotations, activeDeadlineSeconds, imageOf, openGate } = change;
  const path = space.path(`pods/${pod.metadata.name}`);
  await putObjects(space, change);
  const containers = imageOf && [{ name: imageOf, image: imageAlias(IMAGE) }];
  await space.cluster.api("PATCH", path, { metadata: { annotations }, spec: { activeDeadlineSeconds, containers } });
  const conditions = [{ type: openGate, status: "True" }];
  if (openGate) await space.cluster.api("PATCH", `${path}/status`, { status: { conditions } });
}

/** Creates a scenario's pod on a node of the lab's cluster, real or virtual, and removes it after `use`. */
export async function withClusterPod<Result>(
  cluster: Cluster,
  nodeName: string,
  [name, scenario]: readonly [string, Scenario],
  use: (subject: Subject) => Promise<Result>,
): Promise<Result> {
  const manifest = await manifestOf(name, scenario, await labStageFor(scenario));
  const space = new TestNamespace(cluster, manifest.pod.metadata.namespace, nodeName);
  const path = space.path(`pods/${name}`);
  const remove = (gracePeriodSeconds?: number): Promise<void> => cluster.api("DELETE", path, { gracePeriodSeconds });
  const watching = new AbortController();
  const statuses: PodStatus[] = [];
  const events: SeenEvent[] = [];
  await space.createNamespace();
  try {
    await putObjects(space, manifest);
    await watch<Pod>(space, "pods", watching.signal, ({ status = {} }) => statuses.push(status));
    await watch<ApiEvent>(space, "events", watching.signal, (event) =>
      events.push({ ...event, fieldPath: event.involvedObject?.fieldPath } as SeenEvent),
    );
    const pod = { ...manifest.pod, spec: { ...manifest.pod.spec, nodeName } };
    const { metadata } = await cluster.api<Pod>("POST", space.path("pods"), pod);
    return await use({
      manifest,
      uid: metadata.uid,
      statuses,
      events,
      amendsFinalStatus: true,
      update: (change) => update(space, manifest, change),
      delete: remove,
      logs: async (container, options, signal) =>
        addAbortSignal(signal, await openLog(space, name, container, options)),
      session: (request) => kubectlSession(cluster, manifest, request),
      connect: (port) => kubectlForward(cluster, manifest, port),
    });
  } finally {
    watching.abort();
    await remove(1).catch(unlessAbsent);
    await waitUntil(`${name} to be gone`, async () => !(await cluster.api("GET", path).catch(unlessAbsent)));
    await cluster.api("DELETE", `/api/v1/namespaces/${space.namespace}`);
  }
}
