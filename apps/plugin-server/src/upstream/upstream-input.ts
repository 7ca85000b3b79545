import type { ConfigMap, PodInput, Secret, Volume } from "@podferry/core";
import { withFinalValues } from "./upstream-env.ts";
import type { CreateBody } from "./upstream-requests.ts";

type Source = NonNullable<NonNullable<Volume["projected"]>["sources"]>[number];
type Files = Readonly<Record<string, string>>;

function byName<Named extends ConfigMap | Secret>(objects: readonly Named[]): Map<string | undefined, Named> {
  return new Map(objects.map((object) => [object.metadata?.name, object]));
}

function itemsOf(source: Source): readonly { readonly path: string; readonly mode?: number }[] {
  return source.configMap?.items ?? source.secret?.items ?? source.downwardAPI?.items ?? [];
}

/**
 * A projected volume arrives as finished files, without the objects behind them. They become one Secret, which the
 * volume then projects. What the caller drops (`secret` sources and `resourceFieldRef` items) is left to the engine.
 */
function reproject(volume: Volume, files: Files, sent: ReadonlyMap<string | undefined, Secret>): [Volume, Secret] {
  const sources = volume.projected?.sources ?? [];
  const kept = sources.filter((source) => {
    if (source.secret === undefined) return source.downwardAPI !== undefined;
    return sent.has(source.secret.name) || !source.secret.items?.every(({ path }) => Object.hasOwn(files, path));
  });
  const keptPaths = kept.flatMap((source) => {
    const whole = source.secret && !source.secret.items ? sent.get(source.secret.name) : undefined;
    return whole ? Object.keys(whole.data ?? {}) : itemsOf(source).map(({ path }) => path);
  });
  const modes = new Map(sources.flatMap(itemsOf).map(({ path, mode }) => [path, mode]));
  const own = Object.entries(files).filter(([path]) => !keptPaths.includes(path));
  const items = own.map(([path], index) => ({ key: `file-${index}`, path, mode: modes.get(path) }));
  const data = own.map(([, content], index) => [`file-${index}`, Buffer.from(content).toString("base64")]);
  const name = `${volume.name}.projected.podferry.io`;
  return [
    { ...volume, projected: { ...volume.projected, sources: [...kept, { secret: { name, items } }] } },
    { metadata: { name }, data: Object.fromEntries(data) },
  ];
}

export function upstreamInput(
  { pod, container: perContainer, ...flat }: CreateBody,
  literalsAreRaw: boolean,
): PodInput {
  const configMaps = byName([...flat.configmaps, ...perContainer.flatMap((each) => each.configMaps)]);
  const secrets = byName([...flat.secrets, ...perContainer.flatMap((each) => each.secrets)]);
  const projected = byName([...flat.projectedvolumesmaps, ...perContainer.flatMap((each) => each.projectedvolumemaps)]);

  // An API server passes on only the objects of volumes that are mounted.
  const { initContainers, containers, volumes } = pod.spec;
  const mounts = [...(initContainers ?? []), ...containers].flatMap((container) => container.volumeMounts ?? []);
  const mounted = volumes?.filter((volume) => mounts.some(({ name }) => name === volume.name));
  const reprojected = mounted?.map((volume): [Volume, Secret?] =>
    volume.projected ? reproject(volume, projected.get(volume.name)?.data ?? {}, secrets) : [volume],
  );
  const spec = { ...pod.spec, volumes: reprojected?.map(([volume]) => volume) };
  return {
    pod: withFinalValues({ ...pod, spec }, literalsAreRaw),
    configMaps: [...configMaps.values()],
    secrets: [...secrets.values(), ...(reprojected ?? []).flatMap(([, secret]) => secret ?? [])],
  };
}
