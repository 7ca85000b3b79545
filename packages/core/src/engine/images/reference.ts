import type { Settings } from "../../contracts/index.ts";

export interface ImageReference {
  readonly registry: string;
  readonly repository: string;
  readonly tag?: string;
  readonly digest?: string;
}

const REFERENCE = /^([^@]+?)(?::(\w[\w.-]{0,127}))?(?:@([a-z][a-z0-9+._-]*:[0-9a-f]{32,}))?$/;
const REGISTRY = /^(?:[a-zA-Z0-9][a-zA-Z0-9.-]*|\[[0-9a-fA-F:]+\])(?::\d+)?$/;
const PATH_PART = /^[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*$/;
const MAX_LENGTH = 600;

/** With Docker Hub's defaults filled in, but not the default tag. */
export function parseImageReference(name: string): ImageReference | undefined {
  const [, path, tag, digest] = (name.length <= MAX_LENGTH && REFERENCE.exec(name)) || [];
  if (path === undefined) return undefined;
  const [first = "", ...rest] = path.split("/");
  const namesRegistry = rest.length > 0 && (/[.:A-Z]/.test(first) || first === "localhost");
  const registry = namesRegistry && first !== "index.docker.io" ? first : "docker.io";
  const parts = namesRegistry ? rest : [first, ...rest];
  if (!REGISTRY.test(registry) || !parts.every((part) => PATH_PART.test(part))) return undefined;
  const repository = registry === "docker.io" && parts.length === 1 ? `library/${parts[0]}` : parts.join("/");
  return { registry, repository, ...(tag && { tag }), ...(digest && { digest }) };
}

/** The first rule whose `from` begins the name, as written or in full, applies. */
export function rewriteImage(name: string, { images }: Settings): string {
  const reference = parseImageReference(name);
  const suffix = `${reference?.tag ? `:${reference.tag}` : ""}${reference?.digest ? `@${reference.digest}` : ""}`;
  const spellings = reference ? [`${reference.registry}/${reference.repository}${suffix}`, name] : [name];
  for (const { from, to } of images.rewrite) {
    const spelling = spellings.find((candidate) => candidate.startsWith(from));
    if (spelling !== undefined) return to + spelling.slice(from.length);
  }
  return name;
}
