import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { ImageInfo, ImageStore, RegistryCredential } from "@podferry/core";
import { parseImageReference } from "@podferry/core/image-reference";
import { reportTransfer } from "@podferry/system/transfers";
import type Docker from "dockerode";
import { type Daemon, DaemonRefusal, ignoring, refused } from "./daemon.ts";
import type { PullRecords } from "./pull-records.ts";

/** The daemon answers a pull only once the registry has, after retries of its own. */
const FIRST_REPLY_LIMIT_MS = 600_000;

/** The digest that this repository knows the image by. An image that was never pulled has none. */
function repositoryDigest(name: string, digests: readonly string[]): string | undefined {
  const wanted = parseImageReference(name);
  for (const digest of digests) {
    const known = parseImageReference(digest);
    if (!known || known.registry !== wanted?.registry || known.repository !== wanted.repository) continue;
    if (wanted.digest === undefined || wanted.digest === known.digest) {
      return `${known.registry}/${known.repository}@${known.digest}`;
    }
  }
  return undefined;
}

interface PullStep {
  readonly id?: string;
  readonly status?: string;
  readonly progressDetail?: { readonly current?: number; readonly total?: number };
  readonly error?: string;
  readonly errorDetail?: { readonly message?: string };
}

async function followPull(name: string, progress: Readable): Promise<void> {
  const layers = new Map<string | undefined, PullStep["progressDetail"]>();
  const sum = (key: "current" | "total"): number => [...layers.values()].reduce((all, it) => all + (it?.[key] ?? 0), 0);
  const report = (hasEnded: boolean): void =>
    reportTransfer({ what: `pulling ${name}`, doneBytes: sum("current"), totalBytes: sum("total"), hasEnded });
  try {
    for await (const line of createInterface({ input: progress })) {
      const { id, status, progressDetail, error, errorDetail }: PullStep = JSON.parse(line || "{}");
      // A failure midway still has status 200.
      const failure = errorDetail?.message ?? error;
      if (failure) throw new DaemonRefusal(200, failure);
      if (status === "Downloading") layers.set(id, progressDetail);
      report(false);
    }
  } finally {
    report(true);
  }
}

function infoOf(name: string, image: Docker.ImageInspectInfo): ImageInfo {
  const id = repositoryDigest(name, image.RepoDigests ?? []) ?? image.Id;
  return { id, sizeBytes: image.Size, user: image.Config?.User || undefined };
}

export class DockerImages implements ImageStore {
  constructor(
    private readonly daemon: Daemon,
    private readonly records: PullRecords,
  ) {}

  find(name: string): Promise<Docker.ImageInspectInfo | undefined> {
    return this.daemon.ask((docker) => docker.getImage(name).inspect()).catch(ignoring(404));
  }

  async inspect(name: string, credentials: readonly RegistryCredential[] = []): Promise<ImageInfo | undefined> {
    const image = await this.find(name);
    return image && (await this.records.allows(image, credentials)) ? infoOf(name, image) : undefined;
  }

  async pull(name: string, credential: RegistryCredential | undefined, signal: AbortSignal): Promise<ImageInfo> {
    const reference = parseImageReference(name);
    if (!reference) throw new Error(`"${name}" is not an image name`);
    // Without a tag, Docker would pull them all.
    const _query = {
      fromImage: `${reference.registry}/${reference.repository}`,
      tag: reference.digest ?? reference.tag ?? "latest",
    };
    const authconfig = credential && {
      username: credential.username,
      password: credential.password,
      serveraddress: reference.registry,
    };
    const request = { _query, _body: {}, authconfig, abortSignal: signal };
    const withdraw = credential && (await this.records.intend(name));
    try {
      const progress = await this.daemon.ask((docker) => docker.createImage(request), FIRST_REPLY_LIMIT_MS);
      await followPull(name, progress as Readable).finally(() => (progress as Readable).destroy());
    } catch (error) {
      // A pull that was only cut off may yet have brought the image.
      if (refused(error)) await withdraw?.();
      throw error;
    }
    const image = await this.find(name);
    if (!image) throw new Error(`image "${name}" is missing after its pull`);
    await this.records.record(image, credential);
    await withdraw?.();
    return infoOf(name, image);
  }
}
