import { chmodSync, copyFileSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { writeDeclarations } from "./declarations.ts";
import { thirdPartyLicenses } from "./licenses.ts";

const JOB_RUNNER = "node_modules/@podferry/job-runner/dist/job-runner.cjs";
const PUBLIC_MODULES = ["backend"];

// The bundled CommonJS packages expect these.
const BANNER = `import { createRequire as podferryCreateRequire } from "node:module";
const require = podferryCreateRequire(import.meta.url), __dirname = import.meta.dirname, __filename = import.meta.filename;`;

/** Returns the files that went into it. */
async function bundle(entryPoints: string[], outdir: string): Promise<readonly string[]> {
  const { metafile } = await build({
    entryPoints,
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    external: ["cpu-features", "*.node", "vitest"],
    banner: { js: BANNER },
    metafile: true,
    logLevel: "warning",
  });
  return Object.keys(metafile.inputs);
}

rmSync("dist", { recursive: true, force: true });
// Apart, because every chunk that the two shared would be one more file for the command to load.
const inputs = await Promise.all([
  bundle(["src/main.ts"], "dist"),
  bundle(
    PUBLIC_MODULES.map((name) => `src/public/${name}.ts`),
    "dist/public",
  ),
]);
chmodSync("dist/main.js", 0o755);
if (existsSync(JOB_RUNNER)) copyFileSync(JOB_RUNNER, "dist/job-runner.cjs");
writeFileSync("dist/third-party-licenses.txt", thirdPartyLicenses(inputs.flat()));
writeDeclarations(PUBLIC_MODULES, "dist/types");
