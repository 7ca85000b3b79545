import type { PodInput } from "@podferry/core";
import { missingObjects } from "@podferry/core/resolve";
import { containersOf } from "@podferry/core/spec";

/** What a kubelet would say of a pod that can start nothing. */
export interface Obstacle {
  readonly failedMounts: readonly string[];
  /** By container. */
  readonly configErrors: Readonly<Record<string, string>>;
}

/** A pod that can start something gets its job, since that container may be the one to make what the others lack. */
export function obstacleOf(input: PodInput): Obstacle | undefined {
  const missing = missingObjects(input);
  const within = (field: string): string | undefined => missing.find((it) => it.field.startsWith(`${field}.`))?.message;
  const failedMounts = (input.pod.spec.volumes ?? []).flatMap(({ name }, index) => {
    const message = within(`spec.volumes[${index}]`);
    return message === undefined ? [] : `MountVolume.SetUp failed for volume "${name}" : ${message}`;
  });
  if (failedMounts.length > 0) return { failedMounts, configErrors: {} };
  const all = containersOf(input.pod);
  const first = all[0]?.role === "app" ? all : all.slice(0, 1);
  const errors = first.map(({ container, field }) => [container.name, within(field)]);
  return errors.every(([, message]) => message)
    ? { failedMounts, configErrors: Object.fromEntries(errors) }
    : undefined;
}
