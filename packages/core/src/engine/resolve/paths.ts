import { ConfigError } from "./config-error.ts";

export function partsOf(path: string): string[] {
  return path.split("/").filter((part) => part !== "" && part !== ".");
}

/** By name alone: links are the caller's to resolve. */
export function isWithin(root: string, path: string): boolean {
  const parts = partsOf(path);
  return path.startsWith("/") && !parts.includes("..") && partsOf(root).every((part, index) => parts[index] === part);
}

/** The parts of a path that must stay inside its volume. */
export function relativeParts(path: string): string[] {
  const parts = partsOf(path);
  if (path.startsWith("/")) throw new ConfigError(`invalid path: must be relative path: ${path}`);
  if (parts.includes("..")) throw new ConfigError(`invalid path: must not contain '..': ${path}`);
  if (path.includes("\0")) throw new ConfigError("invalid path: must not contain a NUL character");
  if (Buffer.byteLength(path) > 4096 || parts.some((part) => Buffer.byteLength(part) > 255)) {
    throw new ConfigError("invalid path: must be at most 4096 bytes, and 255 for each name");
  }
  return parts;
}
