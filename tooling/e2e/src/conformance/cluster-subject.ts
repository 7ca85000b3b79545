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
import type { ApiClient } from "./api-client.ts";
import { kubectlForward, kubectlSession } from "./kubectl-streams.ts";

type ApiEvent = SeenEvent & { readonly involvedObject: { readonly fieldPath?: string } };

function logQuery(container: string, { sinceMs, ...options }: LogOptions): URLSearchParams {
  const since = sinceMs === undefined ? {} : { sinceTime: new Date(sinceMs).toISOString() };
  return new URLSearchParams(
    Object.entries({ container, ...options, ...since }).map(([key, value]) => [key, String(value)]),
  );
}

async function applyObjects(
  api: ApiClient,
  namespace: string,
  objects: Pick<Change, "configMaps" | "secrets">,
): Promise<void> {
  const all: (ConfigMap | Secret)[] = [
    ...inNamespace("ConfigMap", namespace, objects.configMaps),
    ...inNamespace("Secret", namespace, objects.secrets),
  ];
  for (const body of all) {
    const path = `/namespaces/${namespace}/${body.kind?.toLowerCase()}s/${body.metadata?.name}?fieldManager=conformance`;
    await api.call(path, { method: "PATCH", body, contentType: "application/apply-patch+yaml" });
  }
}

async function update(api: ApiClient, { pod }: Manifest, change: Change): Promise<void> {
  const { name, namespace } = pod.metadata;
  const { annotations, activeDeadlineSeconds, imageOf, openGate } = change;
  const patch = (part: string, body: unknown): Promise<unknown> =>
    api.call(`/namespaces/${namespace}/pods/${name}${part}`, {
      method: "PATCH",
      body,
      contentType: "application/strategic-merge-patch+json",
    });
  await applyObjects(api, namespace, change);
  const containers = imageOf && [{ name: imageOf, image: imageAlias(IMAGE) }];
  await patch("", { metadata: { annotations }, spec: { activeDeadlineSeconds, containers } });
  if (openGate) await patch("/status", { status: { conditions: [{ type: openGate, status: "True" }] } });
}

/** Creates a scenario's pod on a node of the lab's cluster, real or virtual, and removes it after `use`. */
export async function withClusterPod<Result>(
  api: ApiClient,
  nodeName: string,
  [name, scenario]: readonly [string, Scenario],
  use: (subject: Subject) => Promise<Result>,
): Promise<Result> {
  const manifest = await manifestOf(name, scenario, { image: IMAGE, onHost: false });
  const { namespace } = manifest.pod.metadata;
  const base = `/namespaces/${namespace}`;
  const remove = (path: string, gracePeriodSeconds?: number): Promise<void> =>
    api.call(path, { method: "DELETE", body: { gracePeriodSeconds } });
  const watching = new AbortController();
  const statuses: PodStatus[] = [];
  const events: SeenEvent[] = [];
  await api.call("/namespaces", { method: "POST", body: { metadata: { name: namespace } } });
  try {
    // A pod needs this account, and the controller that also makes it may be slower than we are.
    await api
      .call(`${base}/serviceaccounts`, { method: "POST", body: { metadata: { name: "default" } } })
      .catch((error) => {
        if (error.statusCode !== 409) throw error;
      });
    await applyObjects(api, namespace, manifest);
    await api.watch<Pod>(`${base}/pods`, watching.signal, ({ status = {} }) => statuses.push(status));
    await api.watch<ApiEvent>(`${base}/events`, watching.signal, ({ type, reason, message, involvedObject }) =>
      events.push({ type, reason, message, fieldPath: involvedObject?.fieldPath }),
    );
    const body = { ...manifest.pod, spec: { ...manifest.pod.spec, nodeName } };
    const { metadata } = await api.call<Pod>(`${base}/pods`, { method: "POST", body });
    return await use({
      manifest,
      uid: metadata.uid,
      statuses,
      events,
      amendsFinalStatus: true,
      update: (change) => update(api, manifest, change),
      delete: (gracePeriodSeconds) => remove(`${base}/pods/${name}`, gracePeriodSeconds),
      logs: (container, options, signal) =>
        api.open(`${base}/pods/${name}/log?${logQuery(container, options)}`, { signal }),
      session: (request) => kubectlSession(api.lab, manifest, request),
      connect: (port) => kubectlForward(api.lab, manifest, port),
    });
  } finally {
    watching.abort();
    // The scenario may have deleted the pod itself.
    await remove(`${base}/pods/${name}`, 1).catch(() => undefined);
    await remove(base);
  }
}
