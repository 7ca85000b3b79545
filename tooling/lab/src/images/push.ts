import { type Entry, gzipLayer, type PackedLayer, sha256, tarOf } from "./layer.ts";

/** The `config` section of an OCI image's configuration. */
export interface ImageConfig {
  readonly Entrypoint?: readonly string[];
  readonly Cmd?: readonly string[];
  readonly Env?: readonly string[];
  readonly User?: string;
  readonly WorkingDir?: string;
  readonly StopSignal?: string;
  readonly Volumes?: Readonly<Record<string, object>>;
}

export interface Image {
  /** The lowest first. */
  readonly layers: readonly (readonly Entry[] | PackedLayer)[];
  readonly config?: ImageConfig;
  /** Default: this machine's. */
  readonly architecture?: string;
}

export interface PushedImage {
  /** `REGISTRY/REPOSITORY:TAG` */
  readonly name: string;
  /** The manifest's. */
  readonly digest: string;
}

const OCI = "application/vnd.oci.image";

async function send(method: string, url: URL, body?: Uint8Array, type = "application/octet-stream"): Promise<Response> {
  const response = await fetch(url, { method, body, headers: { "content-type": type } });
  const text = await response.text();
  if (!response.ok) throw new Error(`${method} ${url}: ${response.status} ${text}`);
  return response;
}

async function pushBlob(repository: URL, mediaType: string, blob: Uint8Array): Promise<object> {
  const digest = sha256(blob);
  if (!(await fetch(new URL(`blobs/${digest}`, repository), { method: "HEAD" })).ok) {
    const { headers } = await send("POST", new URL("blobs/uploads/", repository));
    const upload = new URL(headers.get("location") ?? "", repository);
    upload.searchParams.set("digest", digest);
    await send("PUT", upload, blob);
  }
  return { mediaType, digest, size: blob.length };
}

/** Pushes an OCI image as `name`, which is `REPOSITORY:TAG`, to a registry that speaks plain HTTP and asks no login. */
export async function pushImage(registry: string, name: string, image: Image): Promise<PushedImage> {
  const { config = {}, architecture = process.arch === "x64" ? "amd64" : process.arch } = image;
  const [path, tag = "latest"] = name.split(":");
  const repository = new URL(`http://${registry}/v2/${path}/`);
  const packed = await Promise.all(
    image.layers.map(async (layer) => ("blob" in layer ? layer : gzipLayer(await tarOf(layer)))),
  );
  const rootfs = { type: "layers", diff_ids: packed.map(({ diffId }) => diffId) };
  const configuration = Buffer.from(JSON.stringify({ architecture, os: "linux", config, rootfs }));
  const layers = [];
  for (const { blob, mediaType = `${OCI}.layer.v1.tar+gzip` } of packed) {
    layers.push(await pushBlob(repository, mediaType, blob));
  }
  const manifest = {
    schemaVersion: 2,
    mediaType: `${OCI}.manifest.v1+json`,
    config: await pushBlob(repository, `${OCI}.config.v1+json`, configuration),
    layers,
  };
  const bytes = Buffer.from(JSON.stringify(manifest));
  await send("PUT", new URL(`manifests/${tag}`, repository), bytes, manifest.mediaType);
  return { name: `${registry}/${path}:${tag}`, digest: sha256(bytes) };
}
