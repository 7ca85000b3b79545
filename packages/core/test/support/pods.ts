/** A container may be given by its name alone. */
export function podOf({ containers = ["app"], initContainers, annotations, status, uid = "uid-1", ...spec } = {}) {
  const expand = (list) =>
    list?.map((entry) => ({
      image: "image:1",
      command: ["true"],
      ...(typeof entry === "string" ? { name: entry } : entry),
    }));
  return {
    metadata: { name: "pod", namespace: "ns", uid, annotations },
    spec: { restartPolicy: "Never", ...spec, containers: expand(containers), initContainers: expand(initContainers) },
    status,
  };
}

export function sidecar(name, rest = {}) {
  return { name, restartPolicy: "Always", ...rest };
}

export function probe(rest = {}) {
  return { exec: { command: ["check"] }, periodSeconds: 1, ...rest };
}

export const hook = { exec: { command: ["hook"] } };
