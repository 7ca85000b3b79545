import { parseJson } from "@podferry/system/json";
import type { PodInput, RegistryCredential } from "../../contracts/index.ts";
import { dataOf } from "../resolve/objects.ts";
import { type ImageReference, parseImageReference } from "./reference.ts";

function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === "object" && value !== null ? Object.entries(value) : [];
}

/** A parser's message would quote the text, which is secret. So the pull fails for want of a credential instead. */
function parsed(data: Buffer | undefined): Map<string, unknown> {
  return new Map(entriesOf(parseJson(data?.toString().replace(/^\uFEFF/, "") ?? "")));
}

function covers(key: string, { registry, repository }: ImageReference): boolean {
  const [host = "", ...path] = key
    .replace(/^https?:\/\//, "")
    .replace(/\/v[12](\/|$)/, "/")
    .split("/")
    .filter(Boolean);
  const labels = (/^(index|registry-1)\.docker\.io$/.test(host) ? "docker.io" : host).split(".");
  const wanted = registry.split(".");
  const sameHost =
    labels.length === wanted.length && labels.every((label, index) => label === "*" || label === wanted[index]);
  return sameHost && repository.startsWith(path.join("/"));
}

function loginOf(entry: unknown): { username: string; password: string } | undefined {
  const { auth, username, password } = Object.fromEntries(entriesOf(entry));
  if (typeof auth === "string" && auth !== "") {
    const [user = "", ...rest] = Buffer.from(auth, "base64").toString().split(":");
    return { username: user, password: rest.join(":") };
  }
  return typeof username === "string" && typeof password === "string" ? { username, password } : undefined;
}

/** The logins in the pod's pull secrets that cover this image, the most specific first. */
export function pullCredentials(input: PodInput, image: string): RegistryCredential[] {
  const reference = parseImageReference(image.replace(/^(docker|oras|sif):\/\//, ""));
  if (!reference) return [];
  return (input.pod.spec.imagePullSecrets ?? [])
    .flatMap(({ name }) => {
      const data = dataOf(input, "Secret", { name, optional: true }, "volume");
      return [...entriesOf(parsed(data?.get(".dockerconfigjson")).get("auths")), ...parsed(data?.get(".dockercfg"))];
    })
    .filter(([key]) => covers(key, reference))
    .sort(([a], [b]) => b.length - a.length)
    .flatMap(([, entry]) => {
      const login = loginOf(entry);
      return login ? [{ registry: reference.registry, ...login }] : [];
    });
}
