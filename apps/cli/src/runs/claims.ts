import { text } from "node:stream/consumers";
import { type ClaimHost, messageOf, SetupError } from "@podferry/core";
import type { Config } from "../config/load.ts";
import { CommandError } from "../exit.ts";

const NAME = /^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/;
/** Any user of a container may write to it. The directories above keep the machine's other users out. */
const MAKE = 'for dir; do [ -d "$dir" ] || { mkdir -p "$dir" && chmod 777 "$dir"; } || exit; done';

export const isClaimKind = (word = ""): boolean => /^(pvc|persistentvolumeclaim)s?$/.test(word);

export type Exec = ClaimHost["exec"];

/** Its output, or else an error in its own words. */
export async function runScript(exec: Exec, purpose: string, script: string, args: readonly string[]): Promise<string> {
  try {
    const { stdin, stdout, stderr, exitCode } = await exec(script, args);
    stdin.on("error", () => {}).end();
    const [output, words, code] = await Promise.all([text(stdout), text(stderr), exitCode]);
    if (code === 0) return output;
    throw new Error(words.trim() || `exit code ${code}`);
  } catch (error) {
    throw new CommandError(`cannot ${purpose}: ${messageOf(error)}`);
  }
}

/** The directories of one namespace's claims. */
export class Claims {
  private constructor(
    readonly host: ClaimHost,
    private readonly config: Config,
    private readonly namespace: string,
  ) {}

  static async with<T>(config: Config, namespace: string, work: (claims: Claims) => Promise<T>): Promise<T> {
    const host = config.backend.openClaimHost?.(config.backendConfig, { ...config, namespace });
    if (!host)
      throw new SetupError(
        `podferry cannot reach the directories of claims on this ${config.backend.name} backend`,
        "give each claim a path under volumes.claims, and copy files by the site's own means",
      );
    try {
      return await work(new Claims(host, config, namespace));
    } finally {
      await host.close();
    }
  }

  /** Holds those that podferry has made. */
  get ownDir(): string {
    return `${this.host.claimsDir}/${checked(this.namespace)}`;
  }

  isOwn(name: string): boolean {
    return !isConfigured(this.config, this.namespace, name);
  }

  pathOf(name: string): string {
    return this.config.settings.volumes.claims[`${this.namespace}/${name}`] ?? `${this.ownDir}/${checked(name)}`;
  }

  async make(names: readonly string[]): Promise<void> {
    const paths = names.filter((name) => this.isOwn(name)).map((name) => this.pathOf(name));
    await runScript(this.host.exec, "make the claims' directories", MAKE, paths);
  }
}

function isConfigured({ settings }: Config, namespace: string, name: string): boolean {
  return Object.hasOwn(settings.volumes.claims, `${namespace}/${name}`);
}

function checked(name: string): string {
  if (NAME.test(name)) return name;
  throw new SetupError(`"${name}" is not a valid name`, "use lower-case letters, digits, - and .");
}

/** Gives a directory to each of `names` that has none in the config, and returns those as `volumes.claims` would. */
export async function provisionClaims(
  config: Config,
  namespace: string,
  names: readonly string[],
  { isDryRun = false } = {},
): Promise<Record<string, string>> {
  const own = names.filter((name) => !isConfigured(config, namespace, name));
  if (own.length === 0) return {};
  return Claims.with(config, namespace, async (claims) => {
    if (!isDryRun) await claims.make(own);
    return Object.fromEntries(own.map((name) => [`${namespace}/${name}`, claims.pathOf(name)]));
  });
}
