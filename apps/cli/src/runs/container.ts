import type { ContainerAddress, Pod } from "@podferry/core";
import { containersOf } from "@podferry/core/spec";
import { allContainerStatuses } from "@podferry/core/status";
import { CommandError } from "../exit.ts";
import { note } from "../print/terminal.ts";
import { type Found, nameOf, podsIn } from "./find.ts";

/** The container that a command means, by kubectl's rules. */
export function containerIn(pod: Pod, given: string | undefined): string {
  const names = containersOf(pod).map(({ container }) => container.name);
  const name = given ?? pod.metadata.annotations?.["kubectl.kubernetes.io/default-container"];
  if (name !== undefined && names.includes(name)) return name;
  if (given !== undefined)
    throw new CommandError(`there is no container "${given}"`, `choose one of ${names.join(", ")}`);
  const first = pod.spec.containers[0]?.name ?? "";
  if (names.length > 1) note(`using container ${first}; -c chooses among ${names.join(", ")}`);
  return first;
}

/** Of a Job or of replicas, the first pod that runs. An init container counts. */
export function runningAmong(all: readonly Found[]): (Found & Pick<ContainerAddress, "uid">) | undefined {
  const pods = all.flatMap((found) => podsIn(found).map((pod) => ({ found, pod })));
  const { found, pod } =
    pods.find(({ pod }) => allContainerStatuses(pod.status).some(({ state }) => state?.running)) ?? {};
  return found && pod && { ...found, uid: pod.uid };
}

export function requireRunning(all: readonly [Found, ...Found[]]): Found & Pick<ContainerAddress, "uid"> {
  const running = runningAmong(all);
  if (running) return running;
  throw new CommandError(`nothing of ${all[0].kind} ${nameOf(all[0])} is running`, "podferry describe says why");
}
