// Writes the files that follow from the code: pnpm generate
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { configReference } from "./config-reference.ts";
import { editorSchema, sectionSchemas } from "./config-schema.ts";
import { featureTable } from "./feature-table.ts";

export const ROOT = new URL("../../../", import.meta.url);

function formatted(json: string): string {
  const options = { cwd: ROOT, input: json, encoding: "utf8" } as const;
  return execFileSync("node_modules/.bin/biome", ["format", "--stdin-file-path=config.schema.json"], options);
}

/** Their contents, by path from the root. */
export async function generatedFiles(): Promise<Readonly<Record<string, string>>> {
  const schemas = await sectionSchemas();
  return {
    "config.schema.json": formatted(editorSchema(schemas)),
    "docs/config-reference.md": configReference(schemas),
    "docs/features.md": await featureTable(),
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [path, text] of Object.entries(await generatedFiles())) writeFileSync(new URL(path, ROOT), text);
}
