import type { Container, Pod, Volume } from "../../contracts/index.ts";

export type Role = "init" | "sidecar" | "app";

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

export function containerNamed(pod: Pod, name: string): Container {
  const found = containersOf(pod).find(({ container }) => container.name === name);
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
