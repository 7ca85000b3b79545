import { randomBytes, randomInt } from "node:crypto";
import { createServer } from "node:net";
import type { ConfigMap, Container, ObjectMeta, PodSpec, Secret } from "@podferry/core";
import { IMAGE, PORT, REGISTRY, type Scenario, SECOND_PORT } from "../scenarios/scenario.ts";

/** A scenario's pod and objects for one run, as a user would write them. */
export interface Manifest {
  readonly pod: {
    readonly apiVersion: "v1";
    readonly kind: "Pod";
    readonly metadata: ObjectMeta & { readonly name: string; readonly namespace: string };
    readonly spec: PodSpec;
  };
  readonly configMaps: readonly ConfigMap[];
  readonly secrets: readonly Secret[];
  readonly port: number;
  readonly registry?: string;
  /** Set if the containers share a directory of their machine, in place of an emptyDir. */
  readonly hostDirectory?: string;
}

export interface Stage {
  readonly image: string;
  readonly registry?: string;
  /** Containers are plain processes, which can mount nothing but see the same files. */
  readonly onHost: boolean;
}

const takenPorts = new Set<number>();

/** Below the ephemeral range, so that no outgoing connection takes it before the pod does. */
export async function freePort(): Promise<number> {
  const port = randomInt(11_000, 20_000);
  if (takenPorts.has(port)) return freePort();
  takenPorts.add(port);
  const isFree = await new Promise<boolean>((resolve) => {
    const server = createServer().once("error", () => resolve(false));
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(true)));
  });
  return isFree ? port : freePort();
}

function withSharedDirectory(container: Container, hostDirectory: string | undefined): Container {
  if (!JSON.stringify(container).includes("$SHARED")) return container;
  const env = [...(container.env ?? []), { name: "SHARED", value: hostDirectory ?? "/shared" }];
  if (hostDirectory === undefined) {
    return {
      ...container,
      env,
      volumeMounts: [...(container.volumeMounts ?? []), { name: "shared", mountPath: "/shared" }],
    };
  }
  // The container makes it, because the backend's machine may not be this one.
  const command = container.command?.map((word, index) => (index === 2 ? `mkdir -p "$SHARED"\n${word}` : word));
  return { ...container, env, command };
}

export function inNamespace<Item extends ConfigMap | Secret>(
  kind: string,
  namespace: string,
  items: readonly Item[] = [],
): Item[] {
  return items.map((item) => ({ apiVersion: "v1", kind, ...item, metadata: { ...item.metadata, namespace } }));
}

export async function manifestOf(
  name: string,
  scenario: Omit<Scenario, "rule" | "steps">,
  stage: Stage,
): Promise<Manifest> {
  const namespace = `conformance-${randomBytes(5).toString("hex")}`;
  const port = await freePort();
  const text = JSON.stringify(scenario.spec)
    .replaceAll(String(PORT), String(port))
    .replaceAll(String(SECOND_PORT), String(await freePort()))
    .replaceAll(`"${REGISTRY}/`, `"${stage.registry ?? REGISTRY}/`);
  const spec: PodSpec = JSON.parse(text);
  const shares = text.includes("$SHARED");
  const hostDirectory = shares && stage.onHost ? `/tmp/podferry-${namespace}` : undefined;
  const place = (container: Container): Container => ({
    ...withSharedDirectory(container, hostDirectory),
    image: container.image === IMAGE ? stage.image : container.image,
  });
  return {
    pod: {
      apiVersion: "v1",
      kind: "Pod",
      metadata: { ...scenario.metadata, name, namespace },
      spec: {
        restartPolicy: "Never",
        automountServiceAccountToken: false,
        enableServiceLinks: false,
        ...spec,
        ...(spec.initContainers && { initContainers: spec.initContainers.map(place) }),
        containers: spec.containers.map(place),
        ...(shares && !stage.onHost && { volumes: [...(spec.volumes ?? []), { name: "shared", emptyDir: {} }] }),
      },
    },
    configMaps: inNamespace("ConfigMap", namespace, scenario.configMaps),
    secrets: inNamespace("Secret", namespace, scenario.secrets),
    port,
    registry: stage.registry,
    hostDirectory,
  };
}
