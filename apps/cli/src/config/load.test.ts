import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { DEFAULT_SETTINGS } from "@podferry/core";
import { afterAll, expect, test } from "vitest";
import * as z from "zod";
import { loadConfig } from "./load.ts";

const root = mkdtempSync(join(tmpdir(), "podferry-config-"));
afterAll(() => rmSync(root, { recursive: true }));

function load(text, { files = {}, backend } = {}) {
  const dir = mkdtempSync(join(root, "case-"));
  for (const [path, content] of Object.entries({ "c.yaml": text, ...files })) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
  return loadConfig(join(dir, "c.yaml"), backend);
}

test.each(["# nothing yet\n", "security:\nbackend:\n", "{}"])("%j gives the defaults", async (text) => {
  expect(await load(text)).toMatchObject({ settings: DEFAULT_SETTINGS, backend: { name: "local" } });
});

test("paths start at the file, or at the home directory", async () => {
  const config = await load("stateDir: ../state");
  expect(config.stateDir).toBe(join(root, "state"));
  expect(config.resolvePath("~/$&")).toBe(join(homedir(), "$&"));
});

test.each([
  ["\n", "c.yaml: the file is empty"],
  ["statedir: x", "c.yaml:1:1: statedir: unknown key\n  fix: did you mean stateDir?"],
  [
    "images:\n  rewrite:\n    - {from: a, to: b, frm: c}",
    "c.yaml:3:24: images.rewrite[0].frm: unknown key\n  fix: did you mean from?",
  ],
  ["backend:\n  luncher: plain", "c.yaml:2:3: backend.luncher: unknown key\n  fix: did you mean launcher?"],
  ["backend: {launcher: bublewrap}", "fix: did you mean bubblewrap?"],
  ["backend: {type: locl}", 'c.yaml:1:11: backend.type: there is no backend "locl"\n  fix: did you mean local?'],
  ["backend: {type: ./absent.js}", 'there is no backend "./absent.js"'],
  ["backend: docker", "c.yaml:1:1: backend: must be a mapping\n  fix: write backend: { type: docker }"],
  ["images: {rewrite: [{from: a}]}", "c.yaml:1:20: images.rewrite[0].to: is required"],
  ["security: {trustPods: 'true'}", "security.trustPods: expected boolean, received string"],
  ["security: {allowedHostPaths: [data]}", "security.allowedHostPaths[0]: must be an absolute path"],
  ["volumes: {claims: {data: /data}}", "volumes.claims.data: must have the form NAMESPACE/CLAIM"],
  ["lifecycle: {backoff: {initialSeconds: 500}}", "lifecycle.backoff.maxSeconds: must be at least initialSeconds"],
  ["stateDir: a\nstateDir: b", 'c.yaml:2:1: the key "stateDir" appears twice'],
  ["stateDir: a\n---\nstateDir: b", "c.yaml:3:1: a config is one document"],
])("%j is refused", async (text, message) => {
  await expect(load(text)).rejects.toThrow(message);
});

test("a command's section is reported like the rest, even within a union", async () => {
  const schema = z.strictObject({
    auth: z.union([
      z.strictObject({ tokenFile: z.string() }),
      z.strictObject({ issuer: z.string(), audience: z.string() }),
    ]),
  });
  const config = await load("server:\n  auth: {tokenfile: t}");
  await expect(config.section("server", schema)).rejects.toThrow(
    "server.auth.tokenfile: unknown key\n  fix: did you mean tokenFile?",
  );
});

const module = (apiVersion) => `export default { apiVersion: ${apiVersion}, name: "outside", open() {} };`;

test("a backend can be a path, or a package beside the config", async () => {
  const files = {
    "mine.mjs": module(1),
    "node_modules/theirs/package.json": '{"name": "theirs", "type": "module", "exports": {"import": "./main.js"}}',
    "node_modules/theirs/main.js": module(1),
  };
  for (const type of ["./mine.mjs", "theirs", "./node_modules/theirs"]) {
    expect((await load(`backend: {type: ${type}}`, { files })).backend.name).toBe("outside");
  }
});

test.each([
  [module(2), "", "has apiVersion 2, and this podferry supports 1\n  fix: upgrade podferry"],
  ["export const a = 1;", "", "is not a backend"],
  ["throw new Error('no licence');", "", "could not be loaded: no licence"],
  [module(1), ", host: a", "backend.host: unknown key"],
])("the backend %j with %j is refused", async (source, keys, message) => {
  await expect(load(`backend: {type: ./b.mjs${keys}}`, { files: { "b.mjs": source } })).rejects.toThrow(message);
});

test("--backend keeps the file's section only if it is for that backend", async () => {
  expect((await load("backend: {launcher: plain}", { backend: "local" })).backendConfig.launcher).toBe("plain");
  expect((await load("backend: {type: slurm, workDir: /w}", { backend: "local" })).backendConfig.launcher).toBe("auto");
});
