import { createHash } from "node:crypto";
import { type ImageInfo, parseImageReference, type RegistryCredential } from "@podferry/core";
import type { BatchConfig } from "../config.ts";
import { setupLines } from "../provision/setup-script.ts";
import { runChecked, wordsOf } from "../shell/checked-run.ts";
import { SessionSlots } from "../shell/session-slots.ts";
import type { SiteShell } from "../shell/site-shell.ts";
import { CHECK_PATH, NO_IMAGE, PULL, READ_RECORD } from "./image-scripts.ts";
import { resolveDigest } from "./registry-digest.ts";
import type { SiteImages } from "./site-images.ts";

const RECORD_VERSION = "1";
const PULL_TIMEOUT_MS = 2 * 60 * 60_000;
/** A burst of pods with one image then costs one look. */
const REMEMBER_MS = 30_000;
const ARCHITECTURES: Readonly<Record<string, string>> = { x86_64: "amd64", aarch64: "arm64" };

const isPath = (name: string): boolean => name.startsWith("/");
const isApptainerUri = (name: string): boolean => /^(oras|library):\/\/\w\S*$/.test(name);
const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");

function userIn(settings: string): string | undefined {
  try {
    const { User } = JSON.parse(settings);
    return typeof User === "string" && User !== "" ? User : undefined;
  } catch {
    // An image that was not made from an OCI image has no settings.
    return undefined;
  }
}

function infoFrom(name: string, output: Buffer): ImageInfo | undefined {
  const [record = "", settings = "", size] = output.toString().trim().split("\n");
  const [version, digest] = record.split(" ");
  if (Number(version) > Number(RECORD_VERSION)) {
    throw new Error(
      `the record of ${name} was written by a newer podferry; upgrade, or use another apptainer.imageDir`,
    );
  }
  if (size === undefined) return undefined;
  const reference = parseImageReference(name);
  const repository = reference ? `${reference.registry}/${reference.repository}` : name;
  return { id: `${repository}@sha256:${digest}`, sizeBytes: Number(size), user: userIn(settings) };
}

export function siteImages(shell: SiteShell, config: Pick<BatchConfig, "workDir" | "setup" | "apptainer">): SiteImages {
  const { apptainer } = config;
  const setup = setupLines(config.setup, 1);
  const pulls = new SessionSlots(apptainer.maxConcurrentPulls);
  const remembered = new Map<string, Promise<ImageInfo | undefined>>();
  let architecture = apptainer.architecture;

  async function imageDir(): Promise<string> {
    architecture ??= (await runChecked(shell, "learn the site's architecture", "uname -m")).toString().trim();
    architecture = ARCHITECTURES[architecture] ?? architecture;
    return `${apptainer.imageDir ?? `${config.workDir}/images`}/${architecture}`;
  }

  async function look(name: string): Promise<ImageInfo | undefined> {
    const dir = await imageDir();
    const result = isPath(name)
      ? await shell.run(CHECK_PATH, { args: [name, config.workDir] })
      : await shell.run(READ_RECORD, { args: [`${dir}/names/${sha256(name)}`, dir] });
    if (result.exitCode === NO_IMAGE) return undefined;
    if (result.exitCode !== 0) throw new Error(`cannot use ${name} as an image: ${wordsOf(result)}`);
    return isPath(name) ? { id: name } : infoFrom(name, result.stdout);
  }

  function inspect(name: string): Promise<ImageInfo | undefined> {
    const known = remembered.get(name);
    if (known) return known;
    const looking = look(name);
    const forget = (): boolean => remembered.delete(name);
    remembered.set(name, looking);
    looking.then((info) => (info ? setTimeout(forget, REMEMBER_MS).unref() : forget()), forget);
    return looking;
  }

  async function convert(
    name: string,
    credential: RegistryCredential | undefined,
    signal: AbortSignal,
  ): Promise<Buffer> {
    const dir = await imageDir();
    const reference = isApptainerUri(name) ? undefined : parseImageReference(name);
    if (!reference && !isApptainerUri(name)) throw new Error(`${name} is neither an image's name nor an absolute path`);
    const insecure = apptainer.insecureRegistries.includes(reference?.registry ?? name.split("/")[2] ?? "");
    let [source, digest, mayReuse] = [name, reference?.digest, false];
    if (reference) {
      const tag = reference.tag ?? "latest";
      const query = { ...reference, tag: digest ?? tag, insecure, credential };
      const confirmed = await resolveDigest(shell, setup, query, signal);
      // Knowing a digest must not be enough to get an image that another pod's secret pulled.
      mayReuse = confirmed !== undefined;
      digest ??= confirmed;
      source = `docker://${reference.registry}/${reference.repository}${digest ? `@${digest}` : `:${tag}`}`;
    }
    const record = `${dir}/names/${sha256(name)}`;
    const args = [apptainer.path, dir, record, RECORD_VERSION, digest?.replace(/^\w+:/, "") ?? "", source];
    args.push(credential?.username ?? "", credential?.password ?? "", mayReuse ? "reuse" : "");
    args.push(`--arch=${architecture}`, ...(insecure ? ["--no-https"] : []));
    return runChecked(shell, `pull ${name}`, setup + PULL, { args, signal, timeoutMs: PULL_TIMEOUT_MS });
  }

  return {
    accepts: (name) => (isPath(name) || isApptainerUri(name)) && !name.includes("\0"),
    inspect,
    async pull(name, credential, signal) {
      const present = await inspect(name);
      if (isPath(name)) return present ?? Promise.reject(new Error(`${name} does not exist on the submit host`));
      const free = await pulls.take("run", signal);
      const info = infoFrom(name, await convert(name, credential, signal).finally(free));
      remembered.delete(name);
      return info ?? Promise.reject(new Error(`cannot pull ${name}: no image was written`));
    },
    pathOf: async ({ id }) => (isPath(id) ? id : `${await imageDir()}/${id.slice(id.lastIndexOf(":") + 1)}.sif`),
  };
}
