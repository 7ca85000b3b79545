import { existsSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { ImageInfo, RegistryCredential } from "@podferry/core";
import { type ImageReference, parseImageReference } from "@podferry/core/image-reference";
import { withTransfer } from "@podferry/system/transfers";
import { isApptainerUri, type PullRequest, pullWithApptainer } from "./apptainer-pull.ts";
import { hold, keyOf } from "./cache/holds.ts";
import { type NameRecord, nameRecordPath, writeNameRecord } from "./cache/names.ts";
import { prune } from "./cache/prune.ts";
import { type Remove, withScratch } from "./cache/scratch.ts";
import { fileNamesOf, IMAGE_SUFFIX, type Image, readImage, readRecord } from "./image.ts";
import type { CacheSettings } from "./settings.ts";
import { TRIAL, trialImage } from "./trial-image.ts";

const PRUNE_INTERVAL_MS = 24 * 60 * 60_000;

export interface CacheHooks {
  readonly remove: Remove;
  /** For the image that `doctor` runs. */
  launcherFile(): string;
  /** Makes what containers will mount. It is part of a pull, and the layers are held meanwhile. */
  prepare(image: Image, signal: AbortSignal): Promise<unknown>;
}

export interface FoundImage {
  /** Of the image's record, or of a SIF or directory. */
  readonly path: string;
  readonly info: ImageInfo;
}

function referenceOf(name: string): ImageReference {
  const reference = parseImageReference(name.replace(/^docker:\/\//, ""));
  if (!reference) throw new Error(`${name} is neither an image's name nor an absolute path`);
  return reference;
}

export function formatReference({ registry, repository, tag = "latest", digest }: ImageReference): string {
  return `${registry}/${repository}${digest ? `@${digest}` : `:${tag}`}`;
}

function fullName(name: string): string {
  return isApptainerUri(name) ? name : formatReference(referenceOf(name));
}

/** Pulled images, keyed by digest: the same on a laptop and on a submit host. */
export class ImageCache {
  constructor(
    private readonly settings: CacheSettings,
    private readonly hooks: CacheHooks,
  ) {}

  /** Only an image that was pulled under this name with no credential, or with one of these. */
  async inspect(name: string, credentials: readonly RegistryCredential[]): Promise<FoundImage | undefined> {
    const records = await Promise.all(
      [undefined, ...credentials].map((credential) => this.#recordOf(name, credential)),
    );
    const [newest] = records.filter((record) => record !== undefined).sort((a, b) => b.pulledAtMs - a.pulledAtMs);
    if (!newest) return undefined;
    const found = this.#use(newest);
    const prunedAtMs = statSync(join(this.settings.dir, "pruned"), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - prunedAtMs > PRUNE_INTERVAL_MS) await this.#prune();
    return found;
  }

  async pull(name: string, credential: RegistryCredential | undefined, signal: AbortSignal): Promise<FoundImage> {
    const { dir } = this.settings;
    const ending = new AbortController();
    const found = await withScratch(dir, this.hooks.remove, async (scratch) => {
      try {
        const request = { name, credential, scratch, signal: AbortSignal.any([signal, ending.signal]) };
        const fetched = await (isApptainerUri(name) ? this.#convert(request) : this.#fetch(request));
        const record = { ...fetched, pulledAtMs: Date.now() };
        await writeNameRecord(nameRecordPath(dir, fullName(name), credential), record);
        return this.#use(record);
      } finally {
        // When one layer fails, the others stop.
        ending.abort();
      }
    });
    await this.#prune();
    return found;
  }

  /** Keeps the image for as long as the path `holder` exists. False if it has been pruned already. */
  async hold(path: string, holder: string): Promise<boolean> {
    await hold(this.settings.dir, [keyOf(basename(path))], holder);
    return this.#isWhole(basename(path));
  }

  async #fetch({ name, credential, scratch, signal }: PullRequest): Promise<Omit<NameRecord, "pulledAtMs">> {
    const { dir, architecture, insecureRegistries, limits } = this.settings;
    // A pod whose image is cached loads none of this.
    const [{ Repository }, { currentDigest, fetchManifest }, { pullImage }] = await Promise.all([
      import("./registry/repository.ts"),
      import("./registry/manifest.ts"),
      import("./pull.ts"),
    ]);
    const reference = referenceOf(name);
    const idOf = (digest: unknown): string => `${reference.registry}/${reference.repository}@${digest}`;
    const repository = new Repository(reference, credential, insecureRegistries, signal);
    const trial = name === TRIAL.image ? await trialImage(this.hooks.launcherFile()) : undefined;
    const known = trial ? undefined : await this.#recordOf(name, credential);
    if (known && known.info.id === idOf(await currentDigest(repository))) return known;
    const manifest = trial?.manifest ?? (await fetchManifest(repository, architecture));
    const pull = { dir, scratch, repository: trial?.source ?? repository, maxLayerBytes: limits.maxLayerBytes, signal };
    const sizeBytes = manifest.layers.reduce((sum, layer) => sum + layer.sizeBytes, 0);
    const file = await withTransfer(`pulling ${name}`, sizeBytes, async (count) => {
      const record = await pullImage({ ...pull, count }, manifest);
      await this.hooks.prepare(await readImage(join(dir, record)), signal);
      return record;
    });
    return { file, info: { id: idOf(manifest.digest), sizeBytes, user: manifest.config.user || undefined } };
  }

  async #convert(request: PullRequest): Promise<Omit<NameRecord, "pulledAtMs">> {
    const file = await pullWithApptainer(request, this.settings);
    const sizeBytes = statSync(join(this.settings.dir, file)).size;
    return { file, info: { id: `${request.name}@sha256:${keyOf(file)}`, sizeBytes } };
  }

  async #recordOf(name: string, credential: RegistryCredential | undefined): Promise<NameRecord | undefined> {
    const record = readRecord<NameRecord>(nameRecordPath(this.settings.dir, fullName(name), credential));
    return record && (await this.#isWhole(record.file)) ? record : undefined;
  }

  /** A site's own purge may have taken any one file. */
  async #isWhole(file: string): Promise<boolean> {
    const { dir } = this.settings;
    if (!file.endsWith(IMAGE_SUFFIX)) return existsSync(join(dir, file));
    const image = await readImage(join(dir, file)).catch(() => undefined);
    return image !== undefined && fileNamesOf(image).every((name) => existsSync(join(dir, name)));
  }

  #use({ file, info }: NameRecord): FoundImage {
    const path = join(this.settings.dir, file);
    utimesSync(path, new Date(), new Date());
    return { path, info };
  }

  /** An image that is there must not fail for a cache that cannot be tidied. The next pull tries again. */
  async #prune(): Promise<void> {
    const { dir, limits } = this.settings;
    await prune(dir, limits, this.hooks.remove)
      .then(() => writeFileSync(join(dir, "pruned"), "\n"))
      .catch(() => {});
  }
}
