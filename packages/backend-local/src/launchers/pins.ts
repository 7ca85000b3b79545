import type { Finding, InstanceSpec, Pod } from "@podferry/core";
import { contestedSubPaths } from "@podferry/core/resolve";
import { CannotStart, type Launcher } from "./launcher.ts";

function refusal(gap: string): string {
  return `another container could swap this path for a link, and ${gap}, remove the field, or set security.trustPods`;
}

export function subPathRefusals(pod: Pod, launcher: Launcher): Finding[] {
  return contestedSubPaths(pod).flatMap(({ field }) => {
    const gap = launcher.pinGap?.();
    return gap ? [{ field, message: refusal(gap) }] : [];
  });
}

/** Where the launcher can only mount by path, it does so for a trusted pod alone. */
export function mountable(spec: InstanceSpec, launcher: Launcher, trusted: boolean): InstanceSpec {
  const pin = spec.mounts.find((mount) => mount.pin)?.pin;
  const gap = pin && launcher.pinGap?.();
  if (!gap) return spec;
  if (!trusted) throw new CannotStart(`${pin.field}: ${refusal(gap)}`);
  return { ...spec, mounts: spec.mounts.map((mount) => ({ ...mount, pin: undefined })) };
}
