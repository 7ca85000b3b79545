import type { PodInput, Volume } from "../../contracts/index.ts";
import { ConfigError } from "./config-error.ts";
import { fieldValue, type Placement, resourceValue } from "./downward.ts";
import { dataOf, type ObjectKind, type ObjectRef } from "./objects.ts";
import { relativeParts } from "./paths.ts";

export interface VolumeFile {
  readonly path: string;
  readonly data: Buffer;
  readonly mode: number;
}

type Projection = NonNullable<NonNullable<Volume["projected"]>["sources"]>[number];
type Items = NonNullable<Projection["configMap"]>["items"];

/** Every volume that podferry fills is a projected one with a single source. Nothing for other kinds. */
export function projectionsOf({
  configMap,
  secret,
  downwardAPI,
  projected,
}: Volume): readonly Projection[] | undefined {
  if (configMap) return [{ configMap }];
  if (secret) return [{ secret: { ...secret, name: secret.secretName } }];
  if (downwardAPI) return [{ downwardAPI }];
  return projected && (projected.sources ?? []);
}

export function holdsSecrets(volume: Volume): boolean {
  return projectionsOf(volume)?.some(({ secret, serviceAccountToken }) => secret || serviceAccountToken) ?? false;
}

export function objectFiles(
  input: PodInput,
  kind: ObjectKind,
  ref: ObjectRef & { readonly items?: Items },
  mode: number,
): VolumeFile[] {
  const values = dataOf(input, kind, ref, "volume") ?? new Map<string, Buffer>();
  if (!ref.items?.length) return [...values].map(([path, data]) => ({ path, data, mode }));
  return ref.items.flatMap((item) => {
    const data = values.get(item.key);
    if (data) return [{ path: item.path, data, mode: item.mode ?? mode }];
    if (ref.optional) return [];
    throw new ConfigError(
      kind === "Secret"
        ? `references non-existent secret key: ${item.key}`
        : `configmap references non-existent config key: ${item.key}`,
    );
  });
}

function projectedFiles(
  input: PodInput,
  volume: string,
  source: Projection,
  mode: number,
  placement: Placement,
): VolumeFile[] {
  if (source.configMap) return objectFiles(input, "ConfigMap", source.configMap, mode);
  if (source.secret) return objectFiles(input, "Secret", source.secret, mode);
  if (source.serviceAccountToken) {
    const { path } = source.serviceAccountToken;
    const found = input.tokens?.find((token) => token.volume === volume && token.path === path);
    if (!found) throw new ConfigError("failed to fetch token: no service account token has been issued");
    return [{ path, data: Buffer.from(found.token), mode }];
  }
  return (source.downwardAPI?.items ?? []).map(({ path, fieldRef, resourceFieldRef, mode: own }) => {
    const value = resourceFieldRef
      ? resourceValue(input.pod, undefined, resourceFieldRef, placement)
      : fieldValue(input.pod, fieldRef?.fieldPath ?? "", placement);
    return { path, data: Buffer.from(value), mode: own ?? mode };
  });
}

/** The volume's content, sorted by path. Of two files with one path, the later source's is kept. */
export function volumeFiles(input: PodInput, volume: Volume, placement: Placement): VolumeFile[] {
  const mode = (volume.configMap ?? volume.secret ?? volume.downwardAPI ?? volume.projected)?.defaultMode ?? 0o644;
  const files = new Map<string, VolumeFile>();
  for (const source of projectionsOf(volume) ?? []) {
    for (const file of projectedFiles(input, volume.name, source, mode, placement)) {
      const path = relativeParts(file.path).join("/");
      if (path === "" || path.startsWith(".."))
        throw new ConfigError(`invalid path: must not be empty or start with '..': ${file.path}`);
      files.set(path, { path, data: file.data, mode: file.mode & 0o777 });
    }
  }
  return [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}
