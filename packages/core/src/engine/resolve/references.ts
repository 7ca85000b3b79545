import type { Finding, Pod, PodInput } from "../../contracts/index.ts";
import { allContainersOf, mountedVolumes } from "../spec/containers.ts";
import { ConfigError } from "./config-error.ts";
import { dataOf, keyOf, type ObjectKind, type ObjectRef } from "./objects.ts";
import { objectFiles, projectionsOf } from "./volume-files.ts";

interface Reference {
  readonly kind: ObjectKind;
  readonly name: string;
  readonly field: string;
  /** Throws if the input lacks what the reference requires. */
  readonly read: (input: PodInput) => unknown;
}

interface TokenRequest {
  readonly volume: string;
  readonly path: string;
  readonly audience?: string;
  readonly expirationSeconds: number;
}

function pair<Ref extends ObjectRef>(
  refs: { readonly [Kind in ObjectKind]: readonly [field: string, ref: Ref | undefined] },
  read: (input: PodInput, kind: ObjectKind, ref: Ref) => unknown,
): Reference[] {
  return (["ConfigMap", "Secret"] as const).flatMap((kind) => {
    const [field, ref] = refs[kind];
    return ref?.name ? [{ kind, name: ref.name, field, read: (input: PodInput) => read(input, kind, ref) }] : [];
  });
}

function referencesOf(pod: Pod): Reference[] {
  const inEnv = allContainersOf(pod).flatMap(({ container: { envFrom, env }, field }) => [
    ...(envFrom ?? []).flatMap(({ configMapRef, secretRef }, index) => {
      const at = `${field}.envFrom[${index}]`;
      return pair(
        { ConfigMap: [`${at}.configMapRef`, configMapRef], Secret: [`${at}.secretRef`, secretRef] },
        (input, kind, ref) => dataOf(input, kind, ref, "env"),
      );
    }),
    ...(env ?? []).flatMap(({ valueFrom }, index) => {
      const at = `${field}.env[${index}].valueFrom`;
      return pair(
        {
          ConfigMap: [`${at}.configMapKeyRef`, valueFrom?.configMapKeyRef],
          Secret: [`${at}.secretKeyRef`, valueFrom?.secretKeyRef],
        },
        keyOf,
      );
    }),
  ]);
  const inVolumes = mountedVolumes(pod).flatMap(({ volume, field }) =>
    (projectionsOf(volume) ?? []).flatMap(({ configMap, secret }, index) => {
      const at = volume.projected ? `${field}.projected.sources[${index}]` : field;
      return pair({ ConfigMap: [`${at}.configMap`, configMap], Secret: [`${at}.secret`, secret] }, (input, kind, ref) =>
        objectFiles(input, kind, ref, 0),
      );
    }),
  );
  return [...inEnv, ...inVolumes];
}

/** All that a `PodInput` for this pod should hold, optional objects and image pull secrets included. */
export function referencedObjects(pod: Pod): { configMaps: string[]; secrets: string[]; tokens: TokenRequest[] } {
  const references = referencesOf(pod);
  const named = (wanted: ObjectKind): string[] =>
    references.filter(({ kind }) => kind === wanted).map(({ name }) => name);
  const pullSecrets = (pod.spec.imagePullSecrets ?? []).flatMap(({ name }) => (name ? [name] : []));
  const tokens = mountedVolumes(pod).flatMap(({ volume }) =>
    (volume.projected?.sources ?? []).flatMap(({ serviceAccountToken: token }) =>
      token
        ? [
            {
              volume: volume.name,
              path: token.path,
              audience: token.audience,
              expirationSeconds: token.expirationSeconds ?? 3600,
            },
          ]
        : [],
    ),
  );
  return {
    configMaps: [...new Set(named("ConfigMap"))],
    secrets: [...new Set([...named("Secret"), ...pullSecrets])],
    tokens,
  };
}

/** The ConfigMaps, Secrets and keys that the pod would wait for. */
export function missingObjects(input: PodInput): Finding[] {
  return referencesOf(input.pod).flatMap(({ field, read }) => {
    try {
      read(input);
      return [];
    } catch (error) {
      if (error instanceof ConfigError) return [{ field, message: error.message }];
      throw error;
    }
  });
}
