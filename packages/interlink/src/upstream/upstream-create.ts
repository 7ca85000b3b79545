import type { ConfigMap, Container, PodInput, Secret, Settings, Volume } from "@podferry/core";
import { rewriteImage } from "@podferry/core/image-reference";
import { environmentOf, volumeFiles } from "@podferry/core/resolve";
import { containersOf } from "@podferry/core/spec";
import type { UpstreamProtocol } from "../discovery.ts";
import type { ApiServerCreate, PluginCreate } from "../protocol/upstream.ts";

/** What an upstream virtual kubelet gives every pod. */
const POD_IP = "127.0.0.1";

function named<Named extends ConfigMap | Secret>(
  objects: readonly Named[] = [],
  names: readonly (string | undefined)[],
): Named[] {
  return objects.filter(({ metadata }) => names.includes(metadata?.name));
}

/** Plugins know projected volumes only as finished files, and expect a downward API volume to be one of those. */
function asProjected(volume: Volume): Volume {
  if (volume.downwardAPI === undefined) return volume;
  const { defaultMode, items } = volume.downwardAPI;
  return { name: volume.name, projected: { defaultMode, sources: [{ downwardAPI: { items } }] } };
}

/** An API server drops Secrets that no plain volume names, so a projected one is told by its files alone. */
function withSecretItems(volume: Volume, { secrets }: PodInput): Volume {
  const sources = volume.projected?.sources?.map((source) => {
    if (source.secret === undefined || source.secret.items !== undefined) return source;
    const keys = Object.keys(named(secrets, [source.secret.name])[0]?.data ?? {});
    return { secret: { ...source.secret, items: keys.map((key) => ({ key, path: key })) } };
  });
  return sources === undefined ? volume : { ...volume, projected: { ...volume.projected, sources } };
}

/**
 * The body of `/create` as an upstream caller would send it: every variable resolved, and only the objects that volumes
 * name. Throws while the input lacks something that the pod needs.
 */
export function upstreamCreate(
  protocol: UpstreamProtocol,
  input: PodInput,
  settings: Settings,
): ApiServerCreate | PluginCreate {
  const placement = { hostIp: input.node?.ip ?? POD_IP, podIp: POD_IP, allocatable: input.node?.allocatable ?? {} };
  const resolved = (container: Container): Container => ({
    ...container,
    envFrom: undefined,
    image: container.image && rewriteImage(container.image, settings),
    env: [...environmentOf(input, container, placement)].map(([name, value]) => ({ name, value })),
  });
  const { spec } = input.pod;
  const containers = containersOf(input.pod).map(({ container }) => container);
  const mountedBy = (users: readonly Container[], volumes: readonly Volume[]): Volume[] =>
    volumes.filter(({ name }) => users.some((user) => user.volumeMounts?.some((mount) => mount.name === name)));

  const filesOf = new Map<string, ConfigMap>();
  const volumes = mountedBy(containers, spec.volumes ?? []).map((declared) => {
    // Reading every volume also finds the objects and keys that are missing.
    const files = volumeFiles(input, declared, placement);
    const { name, configMap, secret } = declared;
    // An upstream site fails a pod for an absent object, even an optional one.
    if ((configMap ?? secret) && files.length === 0) return { name, emptyDir: {} };
    const volume = withSecretItems(asProjected(declared), input);
    if (volume.projected) {
      const binary = files.find(({ data }) => !Buffer.from(data.toString()).equals(data));
      if (binary)
        throw new Error(
          `volume ${name}: a stock site cannot take the binary file ${binary.path} in a projected volume`,
        );
      const data = Object.fromEntries(files.map((file) => [file.path, file.data.toString()]));
      filesOf.set(name, { metadata: { name }, data });
    }
    return volume;
  });
  const objectsOf = (used: readonly Volume[]): [ConfigMap[], Secret[], ConfigMap[]] => [
    named(
      input.configMaps,
      used.map(({ configMap }) => configMap?.name),
    ),
    named(
      input.secrets,
      used.map(({ secret }) => secret?.secretName),
    ),
    used.flatMap(({ name }) => filesOf.get(name) ?? []),
  ];
  const pod = {
    ...input.pod,
    spec: {
      ...spec,
      initContainers: spec.initContainers?.map(resolved),
      containers: spec.containers.map(resolved),
      volumes,
    },
  };

  if (protocol === "api-server") {
    const [configmaps, secrets, projectedvolumesmaps] = objectsOf(volumes);
    return { pod, configmaps, secrets, projectedvolumesmaps, jobscriptURL: "" };
  }
  const container = containers.map((each) => {
    const [configMaps, secrets, projectedvolumemaps] = objectsOf(mountedBy([each], volumes));
    return { name: each.name, configMaps, secrets, projectedvolumemaps, emptyDirs: null };
  });
  return { pod, container, jobConfig: {} };
}
