import { randomInt, randomUUID } from "node:crypto";
import type { Container, LifecycleHandler, ObjectMeta, Pod, PodSpec, Probe, Volume } from "@podferry/core";
import { timestamp } from "@podferry/core/text";

/** A pod as someone wrote it. */
export interface PodDraft extends Omit<Pod, "metadata"> {
  readonly metadata?: ObjectMeta;
}

type Draft<T> = { -readonly [Key in keyof T]: Draft<T[Key]> };

const FILE_MODE = 0o644;
const NAME_SUFFIX_ALPHABET = "bcdfghjklmnpqrstvwxz2456789";

function generateName(prefix: string): string {
  const suffix = Array.from({ length: 5 }, () => NAME_SUFFIX_ALPHABET[randomInt(NAME_SUFFIX_ALPHABET.length)]);
  return prefix.slice(0, 58) + suffix.join("");
}

function pullPolicyFor(image: string): string {
  const [name = "", digest] = image.split("@");
  const tag = /:([^:/]+)$/.exec(name)?.[1];
  return tag === "latest" || (tag === undefined && digest === undefined) ? "Always" : "IfNotPresent";
}

function defaultHandler(handler: Draft<LifecycleHandler> | undefined): void {
  if (handler?.httpGet === undefined) return;
  handler.httpGet.path ||= "/";
  handler.httpGet.scheme ||= "HTTP";
}

function defaultProbe(probe: Draft<Probe> | undefined): void {
  if (probe === undefined) return;
  probe.timeoutSeconds ||= 1;
  probe.periodSeconds ||= 10;
  probe.successThreshold ||= 1;
  probe.failureThreshold ||= 3;
  if (probe.grpc) probe.grpc.service ??= "";
  defaultHandler(probe);
}

function defaultFieldRefs(users: readonly ({ fieldRef?: { apiVersion?: string } } | undefined)[] = []): void {
  for (const user of users) if (user?.fieldRef) user.fieldRef.apiVersion ||= "v1";
}

function defaultContainer(container: Draft<Container>, hostNetwork: boolean): void {
  container.imagePullPolicy ||= pullPolicyFor(container.image ?? "");
  container.terminationMessagePath ||= "/dev/termination-log";
  container.terminationMessagePolicy ||= "File";
  container.resources ??= {};
  const { resources } = container;
  if (resources.limits) resources.requests = { ...resources.limits, ...resources.requests };
  for (const port of container.ports ?? []) {
    port.protocol ||= "TCP";
    if (hostNetwork) port.hostPort ||= port.containerPort;
  }
  defaultFieldRefs(container.env?.map((variable) => variable.valueFrom));
  for (const probe of [container.startupProbe, container.livenessProbe, container.readinessProbe]) defaultProbe(probe);
  defaultHandler(container.lifecycle?.postStart);
  defaultHandler(container.lifecycle?.preStop);
}

function defaultVolume(volume: Draft<Volume>): void {
  if (Object.keys(volume).every((key) => key === "name")) volume.emptyDir = {};
  for (const files of [volume.configMap, volume.secret, volume.downwardAPI, volume.projected]) {
    if (files) files.defaultMode ??= FILE_MODE;
  }
  if (volume.image) volume.image.pullPolicy ||= pullPolicyFor(volume.image.reference ?? "");
  if (volume.hostPath) volume.hostPath.type ??= "";
  defaultFieldRefs(volume.downwardAPI?.items);
  for (const source of volume.projected?.sources ?? []) {
    defaultFieldRefs(source.downwardAPI?.items);
    if (source.serviceAccountToken) source.serviceAccountToken.expirationSeconds ??= 3600;
  }
}

function defaultSpec(given: PodSpec): PodSpec {
  // Through JSON, so that an object which appears twice becomes two.
  const spec: Draft<PodSpec> = JSON.parse(JSON.stringify(given));
  spec.restartPolicy ||= "Always";
  spec.terminationGracePeriodSeconds ??= 30;
  if (spec.terminationGracePeriodSeconds < 0) spec.terminationGracePeriodSeconds = 1;
  spec.dnsPolicy ||= "ClusterFirst";
  spec.enableServiceLinks ??= true;
  spec.securityContext ??= {};
  spec.schedulerName ||= "default-scheduler";
  spec.serviceAccountName ||= spec.serviceAccount || "default";
  spec.serviceAccount = spec.serviceAccountName;
  for (const container of [...(spec.initContainers ?? []), ...spec.containers]) {
    defaultContainer(container, spec.hostNetwork === true);
  }
  for (const volume of spec.volumes ?? []) defaultVolume(volume);
  return spec;
}

/** Fills in what the API server would, a new UID included. Whatever is already set stays. */
export function applyPodDefaults(pod: PodDraft): Pod {
  const metadata = pod.metadata ?? {};
  return {
    apiVersion: "v1",
    kind: "Pod",
    ...pod,
    metadata: {
      ...metadata,
      name: metadata.name || (metadata.generateName ? generateName(metadata.generateName) : ""),
      namespace: metadata.namespace || "default",
      uid: metadata.uid || randomUUID(),
      generation: metadata.generation || 1,
      creationTimestamp: metadata.creationTimestamp ?? timestamp(Date.now()),
    },
    spec: defaultSpec(pod.spec),
  };
}
