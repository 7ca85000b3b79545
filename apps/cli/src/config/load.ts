import { existsSync } from "node:fs";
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

/** A config as plain JSON, for a later process to open whatever has become of the file. */
export interface ConfigSource {
  readonly file: string;
  readonly value: unknown;
  readonly configDir: string;
  /** From `--backend`, with the directory that a path in it starts from. */
  readonly override?: { readonly type: string; readonly dir: string };
}

export interface Config {
  readonly source: ConfigSource;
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

function userDir(variable: string, ...fallback: readonly string[]): string {
  const base = process.env[variable];
  return join(base && isAbsolute(base) ? base : join(homedir(), ...fallback), "podferry");
}

export const usualConfigFile = (): string => join(userDir("XDG_CONFIG_HOME", ".config"), "config.yaml");

function findConfig(): string | undefined {
  return process.env.PODFERRY_CONFIG || [usualConfigFile()].find(existsSync);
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

async function read(file: string | undefined): Promise<{ document: SourceDocument; source: ConfigSource }> {
  const document = file === undefined ? emptyDocument("(no config)") : await readDocument(file);
  const configDir = file === undefined ? process.cwd() : dirname(resolve(file));
  return { document, source: { file: file ?? "(no config)", value: withoutNulls(document.value), configDir } };
}

const pathFrom = (dir: string, path: string): string => resolve(dir, path.replace(/^~(?=\/|$)/, homedir));

function stateDirOf({ configDir }: ConfigSource, given: string | undefined): string {
  return pathFrom(configDir, given ?? userDir("XDG_STATE_HOME", ".local", "state"));
}

/** All that a command needs which only looks at runs. */
export async function loadStateDir(file = findConfig()): Promise<string> {
  const { document, source } = await read(file);
  return stateDirOf(source, (await validate(configSchema, source.value, [], document)).stateDir);
}

/** `backendType` overrides the file's. The file's other backend keys then apply only if the two agree. */
export async function loadConfig(file = findConfig(), backendType?: string): Promise<Config> {
  const { document, source } = await read(file);
  const override = backendType === undefined ? undefined : { type: backendType, dir: process.cwd() };
  return openConfig({ ...source, override }, document);
}

export async function openConfig(source: ConfigSource, document = emptyDocument(source.file)): Promise<Config> {
  const { configDir, override } = source;
  const resolvePath = (path: string): string => pathFrom(configDir, path);
  const parsed = await validate(configSchema, source.value, [], document);
  const { images, lifecycle, security, volumes } = parsed;

  const { type, ...section } = parsed.backend;
  const isOverridden = override !== undefined && override.type !== type;
  const backend = isOverridden
    ? await loadBackend(override.type, override.dir, { file: "--backend" })
    : await loadBackend(type, configDir, document.locate(["backend", "type"]));
  const schema = backend.configSchema ?? z.strictObject({});
  return {
    source,
    stateDir: stateDirOf(source, parsed.stateDir),
    settings: { images, lifecycle, security, volumes },
    configDir,
    backend,
    backendConfig: await validate(schema, isOverridden ? {} : section, ["backend"], document),
    has: (name) => parsed[name] !== undefined,
    section: (name, sectionSchema) => validate(sectionSchema, parsed[name] ?? {}, [name], document),
    resolvePath,
  };
}
