type Fields = Readonly<Record<string, unknown>>;

interface PodOptions extends Fields {
  /** A container may be given by its name alone. */
  readonly containers?: readonly (string | Fields)[];
  readonly initContainers?: readonly (string | Fields)[];
  readonly uid?: string;
}

export function podOf(options: PodOptions = {}): Fields {
  const { containers = ["app"], initContainers, annotations, status, uid = "uid-1", ...spec } = options;
  const expand = (list?: readonly (string | Fields)[]): Fields[] | undefined =>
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

export function sidecar(name: string, rest: Fields = {}): Fields {
  return { name, restartPolicy: "Always", ...rest };
}

export function probe(rest: Fields = {}): Fields {
  return { exec: { command: ["check"] }, periodSeconds: 1, ...rest };
}

export const hook = { exec: { command: ["hook"] } };

/** A container of the lab's image that runs a shell script. */
export function shell(name: string, script: string, more: object = {}) {
  return { name, image: "busybox:1.36", command: ["sh", "-c", script], ...more };
}
