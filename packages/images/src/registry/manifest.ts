import { parseJson } from "@podferry/system/json";
import { readAtMost } from "@podferry/system/streams";
import { fieldsOf, type ImageConfig, imageConfigOf } from "../config.ts";
import { sha256 } from "../sha256.ts";
import type { Repository } from "./repository.ts";

const MANIFEST_TYPES = [
  "application/vnd.oci.image.index.v1+json",
  "application/vnd.oci.image.manifest.v1+json",
  "application/vnd.docker.distribution.manifest.list.v2+json",
  "application/vnd.docker.distribution.manifest.v2+json",
].join(", ");
const MAX_DOCUMENT_BYTES = 4 * 2 ** 20;
/** Docker's own limit. */
const MAX_LAYERS = 127;
const MAX_NESTING = 3;

export interface Descriptor {
  /** SHA-256, in hex. */
  readonly hash: string;
  readonly sizeBytes: number;
}

export interface Manifest {
  /** Of what the name stands for, which may be an index. */
  readonly digest: string;
  /** Of this architecture's manifest. */
  readonly hash: string;
  readonly config: ImageConfig;
  readonly layers: readonly Descriptor[];
}

/** The hash becomes a file's name. */
export function descriptorOf(value: unknown): Descriptor {
  const { digest, size } = fieldsOf(value);
  const hash = typeof digest === "string" && /^sha256:([0-9a-f]{64})$/.exec(digest)?.[1];
  if (!hash || typeof size !== "number" || !Number.isSafeInteger(size) || size < 0)
    throw new Error("the manifest names a part without a sha256 digest or a size");
  return { hash, sizeBytes: size };
}

export function choosePlatform(manifests: readonly unknown[], architecture: string): Descriptor {
  const platforms = manifests.map((manifest) => fieldsOf(fieldsOf(manifest).platform));
  const fits = ({ os, architecture: offered }: Record<string, unknown>): boolean =>
    os === "linux" && offered === architecture;
  // A variant such as amd64/v3 would not run on every node.
  const isBaseline = ({ variant }: Record<string, unknown>): boolean =>
    !variant || variant === "v8" || variant === "v1";
  const index = [
    platforms.findIndex((platform) => fits(platform) && isBaseline(platform)),
    platforms.findIndex(fits),
    platforms.findIndex(({ os }) => os === undefined),
  ].find((found) => found >= 0);
  if (index !== undefined) return descriptorOf(manifests[index]);
  const offered = platforms.slice(0, 20).map(({ os, architecture }) => JSON.stringify([os, architecture]).slice(0, 60));
  throw new Error(
    `no match for platform linux/${architecture} in the image, which has ${offered.join(", ") || "none"}`,
  );
}

async function fetchDocument(
  repository: Repository,
  kind: "manifests" | "blobs",
  name: string,
): Promise<{ hash: string; fields: Readonly<Record<string, unknown>> }> {
  const body = await readAtMost(await repository.get(`${kind}/${name}`, MANIFEST_TYPES), MAX_DOCUMENT_BYTES);
  const hash = sha256(body);
  if (name.includes(":") && name !== `sha256:${hash}`) throw new Error(`the registry sent other content for ${name}`);
  return { hash, fields: fieldsOf(parseJson(String(body))) };
}

const versionOf = ({ reference }: Repository): string => reference.digest ?? reference.tag ?? "latest";

/** Unlike a fetch, this does not count towards Docker Hub's limit. */
export async function currentDigest(repository: Repository): Promise<unknown> {
  return (await repository.head(`manifests/${versionOf(repository)}`, MANIFEST_TYPES))?.["docker-content-digest"];
}

export async function fetchManifest(repository: Repository, architecture: string): Promise<Manifest> {
  const top = await fetchDocument(repository, "manifests", versionOf(repository));
  let { hash, fields } = top;
  for (let depth = 0; Array.isArray(fields.manifests) && depth < MAX_NESTING; depth++) {
    const chosen = choosePlatform(fields.manifests, architecture);
    ({ hash, fields } = await fetchDocument(repository, "manifests", `sha256:${chosen.hash}`));
  }
  const { layers } = fields;
  if (!Array.isArray(layers)) throw new Error("it is no OCI or Docker v2 image; push it again with a current tool");
  if (layers.length > MAX_LAYERS) throw new Error(`it has over ${MAX_LAYERS} layers; build it with fewer`);
  const config = await fetchDocument(repository, "blobs", `sha256:${descriptorOf(fields.config).hash}`);
  if (!config.fields.rootfs) throw new Error("it is not a container image; for a SIF in a registry, write oras://NAME");
  return {
    digest: `sha256:${top.hash}`,
    hash,
    config: imageConfigOf(config.fields.config),
    layers: layers.map(descriptorOf),
  };
}
