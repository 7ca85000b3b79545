import { readFileSync } from "node:fs";

// The root package is as far from dist/ as from src/, in a checkout and once installed.
export const { description, version }: { readonly description: string; readonly version: string } = JSON.parse(
  readFileSync(new URL("../../../package.json", import.meta.url), "utf8"),
);
