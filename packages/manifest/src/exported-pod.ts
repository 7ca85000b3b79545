// What `kubectl get -o yaml` prints belongs in part to the cluster that it came from.
import type { Container, Pod } from "@podferry/core";
import { isRecord } from "@podferry/system/json";

const SET_BY_THE_CLUSTER = [
  "uid",
  "resourceVersion",
  "generation",
  "creationTimestamp",
  "deletionTimestamp",
  "deletionGracePeriodSeconds",
  "managedFields",
  "selfLink",
];

/** Drops what the API server drops on a create, so that the pod starts afresh. */
export function withoutHistory(object: unknown): unknown {
  if (!isRecord(object)) return object;
  const { status: _status, ...rest } = object;
  if (!isRecord(rest.metadata)) return rest;
  const kept = Object.entries(rest.metadata).filter(([key]) => !SET_BY_THE_CLUSTER.includes(key));
  return { ...rest, metadata: Object.fromEntries(kept) };
}

export function withoutVolume(pod: Pod, name: string): Pod {
  const unmount = ({ volumeMounts = [], ...container }: Container): Container => {
    const kept = volumeMounts.filter((mount) => mount.name !== name);
    return kept.length === 0 ? container : { ...container, volumeMounts: kept };
  };
  const { volumes, initContainers, containers } = pod.spec;
  const kept = volumes?.filter((volume) => volume.name !== name);
  return {
    ...pod,
    spec: {
      ...pod.spec,
      volumes: kept?.length ? kept : undefined,
      initContainers: initContainers?.map(unmount),
      containers: containers.map(unmount),
    },
  };
}
