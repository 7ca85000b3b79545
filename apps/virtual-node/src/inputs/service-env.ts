import type * as k8s from "@kubernetes/client-node";
import type { ObjectMeta, Wire } from "@podferry/core";
import { type HostPort, joinHostPort } from "@podferry/system/host-port";

export type Service = Wire<k8s.V1Service> & { readonly metadata: ObjectMeta };

const variableName = (name: string): string => name.toUpperCase().replaceAll("-", "_");

/** The variables that a kubelet gives for one Service: its own, and those of Docker's links. */
export function serviceVariables({ metadata, spec }: Service): Record<string, string> {
  const host = spec?.clusterIP;
  const [first] = spec?.ports ?? [];
  if (!host || host === "None" || !first) return {};
  const prefix = variableName(metadata.name ?? "");
  const variables = { [`${prefix}_SERVICE_HOST`]: host, [`${prefix}_SERVICE_PORT`]: String(first.port) };
  for (const { name, port, protocol = "TCP" } of spec.ports ?? []) {
    const url = `${protocol.toLowerCase()}://${joinHostPort({ host, port })}`;
    const link = `${prefix}_PORT_${port}_${protocol}`;
    if (name) variables[`${prefix}_SERVICE_PORT_${variableName(name)}`] = String(port);
    variables[`${prefix}_PORT`] ??= url;
    variables[link] = url;
    variables[`${link}_PROTO`] = protocol.toLowerCase();
    variables[`${link}_PORT`] = String(port);
    variables[`${link}_ADDR`] = host;
  }
  return variables;
}

/** Stands in for the `kubernetes` Service, for pods outside the cluster's network. */
export function apiServiceAt({ host, port }: HostPort): Service {
  return { metadata: { name: "kubernetes" }, spec: { clusterIP: host, ports: [{ name: "https", port }] } };
}
