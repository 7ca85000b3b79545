import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import type { Backend, ConfigSchema, Settings } from "@podferry/core";
import { InputError } from "@podferry/manifest/input-error";
import { parseDocuments, type SourceDocument } from "@podferry/manifest/yaml";
import { decodeText } from "@podferry/system/text";
import * as z from "zod";
import { readInput } from "../read-input.ts";
import { loadBackend } from "./backend-module.ts";
import { configSchema } from "./schema.ts";
import { validate, withoutNulls } from "./validate.ts";

type SectionName = "node" | "server";

export interface Config {
  readonly stateDir: string;
  readonly settings: Settings;
  /** Relative paths start here: the file's directory, or without a file the working directory. */
  readonly configDir: string;
  readonly backend: Backend;
  /** Checked by the backend's own schema. */
  readonly backendConfig: unknown;
  has(name: SectionName): boolean;
  /** Checks a command's section, reporting as for the rest of the file. An absent section is `{}`. */
  section<Value>(name: SectionName, schema: ConfigSchema<Value>): Promise<Value>;
  resolvePath(path: string): string;
}

function defaultStateDir(): string {
  const base = process.env.XDG_STATE_HOME;
  return join(base && isAbsolute(base) ? base : join(homedir(), ".local", "state"), "podferry");
}

function emptyDocument(file: string): SourceDocument {
  return { value: {}, locate: (path) => ({ file, field: path.join(".") }) };
}

async function readDocument(file: string): Promise<SourceDocument> {
  const bytes = await readInput(file);
  // More likely a failed export than a wish to run on the local backend.
  if (decodeText(bytes).trim() === "")
    throw new InputError({ at: { file }, problem: "the file is empty", fix: "for the defaults, write {}" });
  const { documents, duplicateKeys } = parseDocuments(bytes, file);
  if (duplicateKeys.length > 0) throw new InputError(...duplicateKeys);
  const [document = emptyDocument(file), second] = documents;
  if (second === undefined) return document;
  throw new InputError({ at: second.locate([]), problem: "a config is one document", fix: 'remove the "---" line' });
}

/** `backendType` overrides the file's. The file's other backend keys then apply only if the two agree. */
export async function loadConfig(file: string | undefined, backendType?: string): Promise<Config> {
  const document = file === undefined ? emptyDocument("(no --config)") : await readDocument(file);
  const configDir = file === undefined ? process.cwd() : dirname(resolve(file));
  const resolvePath = (path: string): string => resolve(configDir, path.replace(/^~(?=\/|$)/, homedir));
  const parsed = await validate(configSchema, withoutNulls(document.value), [], document);
  const { images, lifecycle, security, volumes } = parsed;

  const { type, ...section } = parsed.backend;
  const isOverridden = backendType !== undefined && backendType !== type;
  const backend = isOverridden
    ? await loadBackend(backendType, process.cwd(), { file: "--backend" })
    : await loadBackend(type, configDir, document.locate(["backend", "type"]));
  const schema = backend.configSchema ?? z.strictObject({});
  return {
    stateDir: resolvePath(parsed.stateDir ?? defaultStateDir()),
    settings: { images, lifecycle, security, volumes },
    configDir,
    backend,
    backendConfig: await validate(schema, isOverridden ? {} : section, ["backend"], document),
    has: (name) => parsed[name] !== undefined,
    section: (name, sectionSchema) => validate(sectionSchema, parsed[name] ?? {}, [name], document),
    resolvePath,
  };
}
