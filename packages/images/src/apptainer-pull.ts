import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { rename } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import type { RegistryCredential } from "@podferry/core";
import { errorCode } from "@podferry/system/files";
import { hold } from "./cache/holds.ts";
import type { CacheSettings } from "./settings.ts";

export interface PullRequest {
  readonly name: string;
  readonly credential: RegistryCredential | undefined;
  readonly scratch: string;
  readonly signal: AbortSignal;
}

/** Before a registry's name, this asks for the image as a SIF, which is all that a job of format 1 can run. */
export const AS_SIF = "sif://";

/** Names that only Apptainer and SingularityCE can fetch. */
export const isApptainerUri = (name: string): boolean => /^(oras|library|sif):\/\/\w[^\s\0]*$/.test(name);

/** Each setting under both names, so that Apptainer and SingularityCE read it. */
export function apptainerVariables<Value>(settings: Readonly<Record<string, Value>>): Record<string, Value> {
  return Object.fromEntries(
    ["APPTAINER", "SINGULARITY"].flatMap((prefix) =>
      Object.entries(settings).map(([name, value]) => [`${prefix}_${name}`, value]),
    ),
  );
}

/** Returns the SIF's name in the cache. The credential travels in the environment, and so on no command line. */
export async function pullWithApptainer(
  { name: uri, credential, scratch, signal }: PullRequest,
  cache: CacheSettings,
): Promise<string> {
  const { dir, architecture, insecureRegistries, apptainer = "apptainer" } = cache;
  const isInsecure = insecureRegistries.includes(uri.split("/")[2] ?? "");
  const draft = join(scratch, "image.sif");
  const settings = {
    TMPDIR: scratch,
    CACHEDIR: scratch,
    DOCKER_USERNAME: credential?.username,
    DOCKER_PASSWORD: credential?.password,
  };
  const options = ["--disable-cache", `--arch=${architecture}`, ...(isInsecure ? ["--no-https"] : [])];
  const env = { ...process.env, ...apptainerVariables(settings) };
  await promisify(execFile)(apptainer, ["--silent", "pull", ...options, draft, uri.replace(AS_SIF, "docker://")], {
    env,
    signal,
  }).catch((error) => {
    if (errorCode(error) === "ENOENT") throw new Error(`${uri} needs Apptainer; set backend.apptainer.path`);
    throw new Error(/FATAL:\s*(.*)/s.exec(error.message)?.[1]?.trim() ?? error.message);
  });
  const digest = createHash("sha256");
  await pipeline(createReadStream(draft), digest);
  const hash = digest.digest("hex");
  await hold(dir, [hash], scratch);
  await rename(draft, join(dir, `${hash}.sif`));
  return `${hash}.sif`;
}
