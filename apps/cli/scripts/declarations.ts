// The public modules' types, made to stand alone: an installed podferry has neither workspaces nor client-node.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";

const PUBLIC = "apps/cli/src/public";
const KUBERNETES = "kubernetes.ts";

/** Of core, only the contracts are public. */
const WORKSPACES: Readonly<Record<string, string>> = {
  "@podferry/core": "packages/core/src/contracts/index.ts",
  "@podferry/conformance": "packages/conformance/src/index.ts",
  "@kubernetes/client-node": KUBERNETES,
};

const SCALARS: Readonly<Record<string, string>> = {
  int32: "number",
  int64: "number",
  intOrString: "number | string",
  quantity: "string",
  any: "unknown",
};

function typeOf(notation: string): string {
  if (notation.startsWith("[]")) return `Array<${typeOf(notation.slice(2))}>`;
  return notation.startsWith("{}") ? `Record<string, ${typeOf(notation.slice(2))}>` : (SCALARS[notation] ?? notation);
}

function kubernetesModels(): string {
  const table: Record<string, Record<string, string>> = JSON.parse(
    readFileSync("../../packages/manifest/src/fields.generated.json", "utf8"),
  );
  const member = ([name, type]: [string, string]): string =>
    type.startsWith("!") ? `  ${name}: ${typeOf(type.slice(1))};\n` : `  ${name}?: ${typeOf(type)};\n`;
  return Object.entries(table)
    .map(([model, fields]) => `export interface ${model} {\n${Object.entries(fields).map(member).join("")}}\n`)
    .join("");
}

function outputName(source: string): string {
  return source.replace(`${PUBLIC}/`, "").replace(/\.ts$/, "");
}

export function writeDeclarations(modules: readonly string[], outDir: string): void {
  const emitted = mkdtempSync(join(tmpdir(), "podferry-types-"));
  try {
    execFileSync("tsc", ["--project", "tsconfig.types.json", "--outDir", emitted], { stdio: "inherit" });
    writeFileSync(join(emitted, `${outputName(KUBERNETES)}.d.ts`), kubernetesModels());
    const reached = new Set(modules.map((name) => `${PUBLIC}/${name}.ts`));
    for (const source of reached) {
      const declaration = readFileSync(join(emitted, source.replace(/\.ts$/, ".d.ts")), "utf8");
      const text = declaration.replace(/(?<=from "|import\(")(?!node:)[^"]+/g, (specifier) => {
        const target = specifier.startsWith(".") ? join(dirname(source), specifier) : WORKSPACES[specifier];
        if (target === undefined) throw new Error(`${source} makes a type of ${specifier} public`);
        reached.add(target);
        return `./${relative(dirname(outputName(source)), outputName(target))}.js`;
      });
      const file = join(outDir, `${outputName(source)}.d.ts`);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text);
    }
  } finally {
    rmSync(emitted, { recursive: true });
  }
}
