import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { mkdir, mkdtemp, rename } from "node:fs/promises";
import { isAbsolute, join, resolve } from "node:path";
import { promisify } from "node:util";
import { isWithin, type RegistryCredential, removeTree } from "@podferry/core";
import type { LocalRuntimeOptions, LocatingImageStore } from "../options.ts";
import { DEFAULT_PATH } from "../processes/find-command.ts";
import { inspectImagePath } from "./image-config.ts";

const SCHEME = "docker://";
const NETWORK_SETTINGS = /^((https?|no|all)_proxy|ssl_cert_(file|dir))$/i;

/** Apptainer refuses a tag beside a digest. */
function referenceOf(name: string): string {
  return name.replace(SCHEME, "").replace(/:[\w.-]+(@sha256:)/, "$1");
}

function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : resolve(path);
}

/** Pulls into one SIF for each name. Apptainer's own cache, beside them, spares it a digest that it has converted. */
export function apptainerImages(apptainer: string, options: LocalRuntimeOptions): LocatingImageStore {
  const { insecureRegistries = [], imageDirectories = [] } = options.apptainer ?? {};
  const cacheDir = options.apptainer?.cacheDir ?? join(options.stateDir, "backend", "images");

  function pathOf(name: string): string {
    if (isAbsolute(name)) return realPath(name);
    return join(cacheDir, `${createHash("sha256").update(referenceOf(name)).digest("hex")}.${process.arch}.sif`);
  }

  /** Any directory can serve as an image, so a path would show the pod the host. */
  function isAllowed(name: string): boolean {
    return (
      options.trusted || !isAbsolute(name) || imageDirectories.some((dir) => isWithin(realPath(dir), pathOf(name)))
    );
  }

  function requireAllowed(name: string): void {
    if (!isAllowed(name)) throw new Error(`${name} is outside backend.apptainer.imageDirectories`);
  }

  async function download(
    name: string,
    credential: RegistryCredential | undefined,
    signal: AbortSignal,
  ): Promise<void> {
    await mkdir(cacheDir, { recursive: true, mode: 0o700 });
    const scratch = await mkdtemp(join(cacheDir, "pull-"));
    const reference = referenceOf(name);
    const plainHttp = insecureRegistries.some((registry) => reference.startsWith(`${registry}/`));
    const env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([variable]) => NETWORK_SETTINGS.test(variable))),
      PATH: DEFAULT_PATH,
      // The account's own registry logins are not the pod's.
      HOME: scratch,
      APPTAINER_CONFIGDIR: scratch,
      APPTAINER_TMPDIR: scratch,
      APPTAINER_CACHEDIR: join(cacheDir, "apptainer"),
      APPTAINER_DOCKER_USERNAME: credential?.username,
      APPTAINER_DOCKER_PASSWORD: credential?.password,
    };
    const file = join(scratch, "image.sif");
    const args = ["--silent", "pull", ...(plainHttp ? ["--no-https"] : []), file, SCHEME + reference];
    try {
      await promisify(execFile)(apptainer, args, { env, signal, cwd: scratch }).catch((error: Error) => {
        throw new Error(/FATAL:\s*(.*)/s.exec(error.message)?.[1]?.trim() ?? error.message);
      });
      await rename(file, pathOf(name));
    } finally {
      await removeTree(scratch);
    }
  }

  return {
    accepts: (name) => isAbsolute(name) || name.startsWith(SCHEME),
    inspect: async (name) => (isAllowed(name) ? inspectImagePath(pathOf(name)) : undefined),
    async pull(name, credential, signal) {
      requireAllowed(name);
      if (!isAbsolute(name)) await download(name, credential, signal);
      const info = await inspectImagePath(pathOf(name));
      if (!info) throw new Error(`${name} does not exist`);
      return info;
    },
    async locate(name) {
      requireAllowed(name);
      return pathOf(name);
    },
  };
}
