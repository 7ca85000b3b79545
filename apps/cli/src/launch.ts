#!/usr/bin/env node
// Starts the bundle.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { compileCached } from "@podferry/system/code-cache";

declare const BUILD_ID: string;

const BUNDLE = join(__dirname, "podferry.cjs");

function runBundle(): void {
  const base = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  const cache = { file: join(base, "podferry", `code-${process.version}-${process.arch}`), buildId: BUILD_ID };
  const script = compileCached(readFileSync(BUNDLE, "utf8"), BUNDLE, cache, process.argv[2] === "run");
  script.runInThisContext()(require, BUNDLE, __dirname, (url: string) => import(url));
}

if (process.argv[2] === "gateway") require(join(__dirname, "gateway.cjs"));
else runBundle();
