import { createHash, randomUUID, scryptSync } from "node:crypto";
import { readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { RegistryCredential } from "@podferry/core";
import { parseImageReference } from "@podferry/core/image-reference";
import { makePrivateDirectory, syncPath, unlessMissing } from "@podferry/system/files";

interface Image {
  readonly Id: string;
  readonly RepoDigests?: readonly string[] | null;
}

const ANYONE = "anyone";

function repositoryKey(name: string): string {
  const { registry, repository } = parseImageReference(name) ?? {};
  return createHash("sha256").update(`${registry}/${repository}`).digest("hex");
}

/** A slow hash, so that the file's name does not give a password away. */
function loginKey({ Id }: Image, { username, password }: RegistryCredential): string {
  return scryptSync(JSON.stringify([username, password]), Id, 32, { N: 2048 }).toString("hex");
}

/** Which credentials have pulled each image. They go by its id, since a pod may ask for it by any of its names. */
export class PullRecords {
  private readonly dir: string;

  constructor(stateDir: string) {
    this.dir = join(stateDir, "backend", "pulls");
  }

  /** An image that podferry did not pull was put there for all, as a kubelet also holds. */
  async allows(image: Image, credentials: readonly RegistryCredential[]): Promise<boolean> {
    // In this order, since a pull leaves its record before it withdraws its intent.
    const intents = await this.#list("intents");
    const logins = await this.#list(image.Id);
    if (logins.length > 0)
      return logins.includes(ANYONE) || credentials.some((each) => logins.includes(loginKey(image, each)));
    return !image.RepoDigests?.some((name) => intents.some((intent) => intent.startsWith(repositoryKey(name))));
  }

  /** Covers the time in which Docker has the image and no record does. Returns how to withdraw it. */
  async intend(name: string): Promise<() => Promise<void>> {
    const path = await this.#add("intents", `${repositoryKey(name)}-${randomUUID()}`);
    return () => rm(path, { force: true });
  }

  async record(image: Image, credential: RegistryCredential | undefined): Promise<void> {
    await this.#add(image.Id, credential ? loginKey(image, credential) : ANYONE);
  }

  async #list(group: string): Promise<string[]> {
    return (await unlessMissing(readdir(join(this.dir, group)))) ?? [];
  }

  async #add(group: string, name: string): Promise<string> {
    const dir = join(this.dir, group);
    await makePrivateDirectory(dir);
    await writeFile(join(dir, name), "");
    await syncPath(dir);
    return join(dir, name);
  }
}
