import { posix } from "node:path";

const ANY = "*";

/** The workspaces whose code each one's may import. A new workspace under apps/ or packages/ needs a row. */
const MAY_IMPORT: Readonly<Record<string, readonly string[]>> = {
  "packages/system": [],
  "packages/core": ["system"],
  "packages/manifest": ["system", "core"],
  "packages/provider-kit": ["system", "core"],
  "packages/transport": ["system", "core"],
  "packages/launcher": ["system", "core", "manifest", "provider-kit"],
  "packages/images": ["system", "core", "manifest", "provider-kit", "launcher"],
  "packages/backend-local": ["system", "core", "manifest", "provider-kit", "images", "launcher"],
  "packages/backend-docker": ["system", "core", "manifest", "provider-kit"],
  "packages/backend-batch": [
    "system",
    "core",
    "manifest",
    "provider-kit",
    "images",
    "job-runner",
    "launcher",
    "transport",
  ],
  "packages/job-runner": [
    "system",
    "core",
    "manifest",
    "provider-kit",
    "backend-local",
    "images",
    "launcher",
    "transport",
  ],
  "packages/interlink": ["system", "core", "manifest", "provider-kit", "transport"],
  "packages/conformance": ["system", "core", "manifest", "provider-kit"],
  "apps/virtual-node": ["system", "core", "manifest", "provider-kit"],
  "apps/plugin-server": ["system", "core", "manifest", "provider-kit", "interlink", "transport"],
  "apps/cli": [ANY],
};

const FOR_TESTS = ["lab", "testkit", "conformance"];
const TOOLING = ["lab", "testkit", "e2e", "bench", "faults", "boundaries"];

const IMPORT = /^(?:import|export)\s[^;"]*?\bfrom\s+"([^"]+)"|^import\s+"([^"]+)"|\b(?:import|require)\(\s*"([^"]+)"/gm;

function whyForbidden(file: string, specifier: string): string | undefined {
  const [group = "", name = "", folder] = file.split("/");
  const workspace = `${group}/${name}`;
  const isShipped = group !== "tooling" && folder === "src" && !file.endsWith(".test.ts");
  if (specifier.startsWith(".")) {
    const home = isShipped ? `${workspace}/src/` : `${workspace}/`;
    return posix.join(posix.dirname(file), specifier).startsWith(home) ? undefined : `it lies outside ${home}`;
  }
  const target = /^@podferry\/([^/]+)/.exec(specifier)?.[1];
  if (target === undefined || target === name || group === "tooling") return undefined;
  if (!isShipped && FOR_TESTS.includes(target)) return undefined;
  const allowed = MAY_IMPORT[workspace] ?? [];
  if (allowed.includes(ANY)) return TOOLING.includes(target) ? "tooling is not shipped" : undefined;
  return allowed.includes(target) ? undefined : `${workspace} may import ${allowed.join(", ") || "no other workspace"}`;
}

/** `file` is relative to the repository's root. Type-only and dynamic imports count too. */
export function violations(file: string, source: string): readonly string[] {
  return [...source.matchAll(IMPORT)].flatMap((match) => {
    const specifier = match[1] ?? match[2] ?? match[3] ?? "";
    const why = whyForbidden(file, specifier);
    if (why === undefined) return [];
    return `${file}:${source.slice(0, match.index).split("\n").length}: cannot import ${specifier}: ${why}`;
  });
}
