import type { Container, Pod } from "@podferry/core";
import { isRecord } from "@podferry/system/json";

/** The API server's record of who wrote each field still tells what a variable was before its caller resolved it. */
function wasLiteral({ metadata }: Pod, list: string, container: string, variable: string): boolean {
  const item = (name: string): string => `k:${JSON.stringify({ name })}`;
  const wrote = (field: string): boolean =>
    (metadata.managedFields ?? []).some(({ fieldsV1 }) =>
      ["f:spec", `f:${list}`, item(container), "f:env", item(variable), field].reduce<unknown>(
        (fields, key) => isRecord(fields) && fields[key],
        fieldsV1,
      ),
    );
  return wrote("f:value") && !wrote("f:valueFrom");
}

/**
 * A virtual kubelet sends finished values, those of Secrets included, so they are escaped for the engine to pass on.
 * With `SkipDownwardAPIResolution` it leaves the pod's own literals unexpanded, and the engine expands only those.
 */
export function withFinalValues(pod: Pod, literalsAreRaw: boolean): Pod {
  const escapedIn = (list: string) => (container: Container) => ({
    ...container,
    env: container.env?.map((entry) =>
      literalsAreRaw && wasLiteral(pod, list, container.name, entry.name)
        ? entry
        : { ...entry, value: entry.value?.replace(/\$(?=[$(])/g, () => "$$") },
    ),
  });
  const initContainers = pod.spec.initContainers?.map(escapedIn("initContainers"));
  return {
    ...pod,
    spec: { ...pod.spec, initContainers, containers: pod.spec.containers.map(escapedIn("containers")) },
  };
}
