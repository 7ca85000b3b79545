import { createHash } from "node:crypto";
import { chmodSync, copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { ARCHITECTURES, findLauncher, launcherName } from "@podferry/launcher";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { thirdPartyLicenses } from "./licenses.ts";
import { bundleTypes } from "./public-types.ts";

const PUBLIC_MODULES = ["backend", "conformance"];

/** These get a file each, so that a command which does not use them does not even read them. */
const LARGE_LIBRARIES =
  /^(@opentelemetry\/[\w-]+|@kubernetes\/client-node|@peculiar\/x509|dockerode|jose|pino|prom-client|ssh2|tar|ws)$/;
const libraries = new Map<string, BuildOptions>();

const splitLibraries: Plugin = {
  name: "split-libraries",
  setup({ onResolve }) {
    onResolve({ filter: LARGE_LIBRARIES }, ({ path, resolveDir }) => {
      const file = `library-${path.replace(/^.*\//, "")}.cjs`;
      // Whole, client-node is 6 MB of generated API classes, none of which we call.
      const contents =
        path === "@kubernetes/client-node"
          ? `export { KubeConfig } from "${path}";`
          : `module.exports = require("${path}");`;
      libraries.set(path, { stdin: { contents, resolveDir }, format: "cjs", outfile: `dist/${file}` });
      return { path: `./${file}`, external: true };
    });
  },
};

const rewrites: Plugin = {
  name: "rewrites",
  setup({ onLoad }) {
    onLoad({ filter: /config\/import-module\.js$/ }, () => ({
      contents: "export const importModule = launcherImport;",
    }));
    // esbuild drops unused parts only of a namespace that is imported directly. Whole, zod brings sixty languages.
    onLoad({ filter: /\/(apps|packages)\/[^/]+\/lib\/.*\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace('import { z } from "zod"', 'import * as z from "zod"'),
    }));
  },
};

/** Returns the files that went into the bundle. */
async function bundle(options: BuildOptions): Promise<readonly string[]> {
  const { metafile } = await build({
    bundle: true,
    conditions: ["compiled", "module"],
    platform: "node",
    target: "node20",
    external: ["cpu-features", "supports-color", "*.node", "vitest"],
    alias: {
      // Its ES module build, which can be shaken.
      yaml: "./node_modules/yaml/browser/index.js",
      // client-node's fallback for a Node without URL. Loading it makes Node 21 and later print a deprecation warning.
      "whatwg-url": "node:url",
    },
    // Names and short lines are kept, for stack traces.
    minifyWhitespace: true,
    lineLimit: 200,
    legalComments: "none",
    logLevel: "warning",
    ...options,
    metafile: true,
  });
  const inputs = Object.keys(metafile.inputs);
  // Beside its compiled copy, a source file would make two of each of its classes.
  const source = inputs.find((input) => input.endsWith(".ts"));
  if (source) throw new Error(`${source} is exported without a "compiled" condition: add one in its package.json`);
  return inputs;
}

/** One function, which src/launch.ts calls. Modules that are imported on use are still run only then. */
const command: BuildOptions = {
  entryPoints: ["lib/main.js"],
  outfile: "dist/podferry.cjs",
  format: "cjs",
  banner: {
    js: `(function (require, __filename, __dirname, launcherImport) { "use strict";
const bundleUrl = require("node:url").pathToFileURL(__filename).href;`,
  },
  footer: { js: "})" },
  define: { "import.meta.url": "bundleUrl", "import.meta.dirname": "__dirname" },
  supported: { "dynamic-import": false },
  plugins: [rewrites, splitLibraries],
};

const inputs = await Promise.all([
  bundle(command),
  bundle({ entryPoints: ["lib/gateway.js"], outfile: "dist/gateway.cjs", format: "cjs" }),
  bundle({ entryPoints: PUBLIC_MODULES.map((name) => `lib/public/${name}.js`), outdir: "dist/public", format: "esm" }),
]);
inputs.push(...(await Promise.all([...libraries.values()].map(bundle))));
const buildId = createHash("sha256").update(readFileSync("dist/podferry.cjs")).digest("hex");
await bundle({
  entryPoints: ["lib/launch.js"],
  outfile: "dist/main.js",
  define: { BUILD_ID: JSON.stringify(buildId) },
});
chmodSync("dist/main.js", 0o755);
// Node starts a CommonJS file sooner.
writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');
writeFileSync("dist/public/package.json", '{ "type": "module" }\n');
copyFileSync("node_modules/@podferry/job-runner/dist/job-runner.cjs", "dist/job-runner.cjs");
for (const architecture of ARCHITECTURES) {
  const launcher = findLauncher(architecture);
  if (launcher) copyFileSync(launcher, `dist/${launcherName(architecture)}`);
}
writeFileSync("dist/third-party-licenses.txt", thirdPartyLicenses(inputs.flat()));
await bundleTypes(PUBLIC_MODULES);
