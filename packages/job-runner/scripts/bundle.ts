import { createHash } from "node:crypto";
import { type BuildOptions, build } from "esbuild";

const options = {
  bundle: true,
  conditions: ["compiled", "module"],
  // `debug` tries for it, and would get whichever copy a development tool has installed.
  external: ["supports-color"],
  platform: "node",
  target: "node20",
  format: "cjs",
  logLevel: "warning",
} satisfies BuildOptions;

const { outputFiles } = await build({
  ...options,
  entryPoints: ["lib/main.js"],
  write: false,
  // The script is given `require` alone, and has no `module` to export to.
  format: "iife",
  minifySyntax: true,
  minifyWhitespace: true,
  banner: { js: "(function (require) {" },
  footer: { js: "})" },
  supported: { "dynamic-import": false },
  // The runner finds the launcher beside itself.
  logOverride: { "empty-import-meta": "silent" },
});
const bundle = outputFiles[0]?.text ?? "";
await build({
  ...options,
  entryPoints: ["lib/launch.js"],
  outfile: "dist/job-runner.cjs",
  define: {
    BUNDLE: JSON.stringify(bundle),
    BUILD_ID: JSON.stringify(createHash("sha256").update(bundle).digest("hex")),
  },
});
