import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { type Backend, messageOf } from "@podferry/core";
import { InputError, type InputProblem } from "@podferry/manifest/input-error";
import { nearest } from "@podferry/manifest/nearest";
import { ifPossible } from "@podferry/system/if-possible";
import { isRecord } from "@podferry/system/json";
import { BUILT_IN_BACKENDS } from "../backends.ts";
import { importModule } from "./import-module.ts";

const API_VERSION = 1;

/** A path is a module's file or a package's directory. A package is looked for from `dir`, then beside podferry. */
async function moduleUrl(type: string, dir: string): Promise<string | undefined> {
  // Node's own `import.meta.resolve` cannot start from another directory.
  const { resolve: resolveImport } = await import("import-meta-resolve");
  const from = (parent: string, specifier: string): string | undefined =>
    ifPossible(() => resolveImport(specifier, pathToFileURL(join(parent, "/")).href));
  if (!/^\.{0,2}(\/|$)|^[^/]+\.[cm]?js$/.test(type)) {
    return [from(dir, type), from(import.meta.dirname, type)].find((url) => url?.startsWith("file:"));
  }
  const path = resolve(dir, type);
  // A package's `exports` apply only when it is imported by name, which it may do to itself.
  const name = ifPossible(() => JSON.parse(readFileSync(join(path, "package.json"), "utf8")).name);
  return (
    (name && from(path, name)) ?? ifPossible(() => pathToFileURL(createRequire(import.meta.url).resolve(path)).href)
  );
}

/** `type` names a built-in backend, a package, or a path from `dir`. */
export async function loadBackend(type: string, dir: string, at: InputProblem["at"]): Promise<Backend> {
  const builtIn = BUILT_IN_BACKENDS.get(type);
  if (builtIn !== undefined) return builtIn();
  const refuse = (problem: string, fix: string): InputError => new InputError({ at, problem, fix });

  const url = await moduleUrl(type, dir);
  if (url === undefined) {
    const names = [...BUILT_IN_BACKENDS.keys()];
    const guess = nearest(type, names);
    const choices = `use one of ${names.join(", ")}, an installed package, or a path such as ./backend.js`;
    throw refuse(`there is no backend "${type}"`, guess === undefined ? choices : `did you mean ${guess}?`);
  }
  const module = await importModule(url).catch((error: unknown) => {
    throw refuse(`backend "${type}" could not be loaded: ${messageOf(error)}`, "check that it is built and installed");
  });
  const backend = module.default;
  if (isRecord(backend) && typeof backend.apiVersion === "number" && backend.apiVersion !== API_VERSION) {
    throw refuse(
      `backend "${type}" has apiVersion ${backend.apiVersion}, and this podferry supports ${API_VERSION}`,
      backend.apiVersion > API_VERSION ? "upgrade podferry" : "upgrade the backend",
    );
  }
  if (!isRecord(backend) || backend.apiVersion !== API_VERSION || typeof backend.open !== "function") {
    throw refuse(`"${type}" is not a backend`, `give it a default export { apiVersion: ${API_VERSION}, name, open }`);
  }
  return backend as unknown as Backend;
}
