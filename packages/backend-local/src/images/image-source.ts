import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import type { ImageInfo } from "@podferry/core";
import { isWithin } from "@podferry/core/resolve";
import {
  type CacheHooks,
  DEFAULT_CACHE_LIMITS,
  type FoundImage,
  ImageCache,
  inspectImagePath,
  ociArchitecture,
  sha256,
} from "@podferry/images";
import { ownArchitecture } from "@podferry/launcher";
import type { ImageSource, LocalRuntimeOptions } from "../options.ts";
import { requireLauncher } from "../rootless/namespaces.ts";

const SCHEME = "docker://";

function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : resolve(path);
}

function cacheDirOf({ cache, stateDir }: LocalRuntimeOptions): string {
  return join(cache?.dir ?? join(stateDir, "backend", "images"), "oci");
}

/** Format 1 kept one SIF for each name, and not who may use it. So only the caller's own pods still get those. */
function formatOneImage(options: LocalRuntimeOptions, name: string): string | undefined {
  const reference = name.replace(SCHEME, "").replace(/:[\w.-]+(@sha256:)/, "$1");
  const file = `${sha256(reference)}.${process.arch}.sif`;
  return options.trusted ? join(cacheDirOf(options), "..", file) : undefined;
}

/** Registry names go to the cache. An absolute path is used in place. */
export function localImages(options: LocalRuntimeOptions, hooks: Omit<CacheHooks, "launcherFile">): ImageSource {
  const { imageDirectories = [], trusted } = options;
  const dir = cacheDirOf(options);
  const defaults = {
    architecture: ociArchitecture(ownArchitecture()),
    insecureRegistries: [],
    limits: DEFAULT_CACHE_LIMITS,
  };
  const cache = new ImageCache(
    { ...defaults, ...options.cache, dir },
    { ...hooks, launcherFile: () => requireLauncher(options) },
  );
  const pathsById = new Map<string, string>();

  /** Any directory can serve as an image, so a path would show the pod the host. */
  const isAllowed = (name: string): boolean =>
    trusted || imageDirectories.some((allowed) => isWithin(realPath(allowed), realPath(name)));

  function allowedPath(name: string): string {
    if (!isAllowed(name)) throw new Error(`${name} is outside backend.apptainer.imageDirectories`);
    return realPath(name);
  }

  function remember({ path, info }: FoundImage): ImageInfo {
    pathsById.set(info.id, path);
    return info;
  }

  async function inspectFormatOne(name: string): Promise<FoundImage | undefined> {
    const path = formatOneImage(options, name);
    const info = path === undefined ? undefined : await inspectImagePath(path);
    return path === undefined || !info ? undefined : { path, info };
  }

  return {
    accepts: (name) => isAbsolute(name) || name.startsWith(SCHEME),
    async inspect(name, credentials = []) {
      if (isAbsolute(name)) return isAllowed(name) ? inspectImagePath(realPath(name)) : undefined;
      const found = (await cache.inspect(name, credentials)) ?? (await inspectFormatOne(name));
      return found && remember(found);
    },
    async pull(name, credential, signal) {
      if (!isAbsolute(name)) return remember(await cache.pull(name, credential, signal));
      return (await inspectImagePath(allowedPath(name))) ?? Promise.reject(new Error(`${name} does not exist`));
    },
    async locate({ name, id = "" }, holder) {
      if (isAbsolute(name)) return allowedPath(name);
      const path = pathsById.get(id);
      if (path !== undefined && (!isWithin(dir, path) || (await cache.hold(path, holder)))) return path;
      throw new Error(`the image ${name} is no longer in the cache, and will be pulled again`);
    },
  };
}
