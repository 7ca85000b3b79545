import { chmodSync, copyFileSync, existsSync, rmSync } from "node:fs";
import { build } from "esbuild";

const JOB_RUNNER = "node_modules/@podferry/job-runner/dist/job-runner.cjs";

// The bundled CommonJS packages expect these.
const banner = `import { createRequire as podferryCreateRequire } from "node:module";
const require = podferryCreateRequire(import.meta.url), __dirname = import.meta.dirname, __filename = import.meta.filename;`;

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: ["src/main.ts"],
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: ["@lydell/node-pty", "cpu-features", "*.node", "vitest"],
  banner: { js: banner },
  logLevel: "warning",
});
chmodSync("dist/main.js", 0o755);
if (existsSync(JOB_RUNNER)) copyFileSync(JOB_RUNNER, "dist/job-runner.cjs");
