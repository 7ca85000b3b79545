import type { Pod } from "../../contracts/kubernetes.ts";
import { allContainersOf, type DeclaredContainer } from "../spec/containers.ts";
import { projectionsOf } from "./volume-files.ts";

export interface ContestedSubPath {
  readonly container: string;
  /** In the container's `volumeMounts`. */
  readonly index: number;
  readonly field: string;
}

function runsBeside(other: DeclaredContainer, starting: DeclaredContainer): boolean {
  if (other === starting) return false;
  return other.role === "sidecar" || other.role === "ephemeral" || (other.role === "app" && starting.role !== "init");
}

/** Those that a running container, of this pod or another, could swap for a link while their own container starts. */
export function contestedSubPaths(pod: Pod): ContestedSubPath[] {
  const all = allContainersOf(pod);
  return all.flatMap((starting) =>
    (starting.container.volumeMounts ?? []).flatMap(({ name, subPath, subPathExpr }, index) => {
      const volume = pod.spec.volumes?.find((candidate) => candidate.name === name);
      const writes = (other: DeclaredContainer): boolean =>
        runsBeside(other, starting) && !!other.container.volumeMounts?.some((m) => m.name === name && !m.readOnly);
      const isShared =
        volume &&
        !projectionsOf(volume) &&
        !volume.image &&
        (volume.hostPath || volume.persistentVolumeClaim || all.some(writes));
      const field = `${starting.field}.volumeMounts[${index}].${subPathExpr ? "subPathExpr" : "subPath"}`;
      return (subPath || subPathExpr) && isShared ? [{ container: starting.container.name, index, field }] : [];
    }),
  );
}
