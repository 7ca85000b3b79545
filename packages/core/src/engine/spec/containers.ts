import type { Container, Pod, Volume } from "../../contracts/index.ts";

export type Role = "init" | "sidecar" | "app" | "ephemeral";

export const DNS_LABEL = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;

export interface DeclaredContainer {
  readonly container: Container;
  readonly role: Role;
  /** Such as `spec.initContainers[1]`. */
  readonly field: string;
}

/** Init containers and sidecars in their order, then the apps. */
export function containersOf(pod: Pod): DeclaredContainer[] {
  return [
    ...(pod.spec.initContainers ?? []).map((container, index): DeclaredContainer => {
      const role = container.restartPolicy === "Always" ? "sidecar" : "init";
      return { container, role, field: `spec.initContainers[${index}]` };
    }),
    ...pod.spec.containers.map(
      (container, index): DeclaredContainer => ({ container, role: "app", field: `spec.containers[${index}]` }),
    ),
  ];
}

/** Those that `kubectl debug` has added. Names become file names, and not every pod has been through an API server. */
export function ephemeralContainersOf(pod: Pod): DeclaredContainer[] {
  if (!pod.spec.ephemeralContainers) return [];
  const names = new Set(containersOf(pod).map(({ container }) => container.name));
  return pod.spec.ephemeralContainers.flatMap((container, index): DeclaredContainer[] =>
    DNS_LABEL.test(container.name) && !names.has(container.name) && names.add(container.name)
      ? [{ container, role: "ephemeral", field: `spec.ephemeralContainers[${index}]` }]
      : [],
  );
}

export function allContainersOf(pod: Pod): DeclaredContainer[] {
  return [...containersOf(pod), ...ephemeralContainersOf(pod)];
}

/** By volume, the image volumes that a container mounts, each as if it were that container's own image. */
export function imageVolumesOf(pod: Pod, { name, volumeMounts = [] }: Container): Map<string, Container> {
  const mounted = pod.spec.volumes?.filter(
    (volume) => volume.image && volumeMounts.some((it) => it.name === volume.name),
  );
  return new Map(
    mounted?.map(({ name: volume, image }) => [
      volume,
      { name, image: image?.reference, imagePullPolicy: image?.pullPolicy },
    ]),
  );
}

/** A container for each image that the pod needs. */
export function imageUsersOf(pod: Pod): Container[] {
  return allContainersOf(pod).flatMap(({ container }) => [...imageVolumesOf(pod, container).values(), container]);
}

export function containerNamed(pod: Pod, name: string): Container {
  const found = allContainersOf(pod).find(({ container }) => container.name === name);
  if (!found) throw new Error(`pod ${pod.metadata.name} has no container ${name}`);
  return found.container;
}

/** A kubelet ignores a volume that no container mounts. */
export function mountedVolumes(pod: Pod): { readonly volume: Volume; readonly field: string }[] {
  const mounted = new Set(
    containersOf(pod).flatMap(({ container }) => container.volumeMounts?.map((m) => m.name) ?? []),
  );
  return (pod.spec.volumes ?? [])
    .map((volume, index) => ({ volume, field: `spec.volumes[${index}]` }))
    .filter(({ volume }) => mounted.has(volume.name));
}

/** The API server adds this volume to nearly every pod, unasked. */
export function isAutomaticTokenVolume(name: string): boolean {
  return name.startsWith("kube-api-access-");
}
