import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const C_LIBRARY = `==== The C library in podferry-launcher-*

The launcher is linked statically with the C library of the machine that built it, usually the GNU C Library, which is
under the LGPL 2.1 or later: https://www.gnu.org/software/libc/. To link it with another, build podferry's
packages/launcher from source.`;

/** The licence texts of the packages that `inputs`, the files of a bundle, belong to. */
export function thirdPartyLicenses(inputs: readonly string[]): string {
  const dirs = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const sections = [...dirs].map((dir) => {
    const { name, version, license } = JSON.parse(readFileSync(join(dir, "package.json"), "utf8"));
    const files = readdirSync(dir).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
    const texts = files.map((file) => readFileSync(join(dir, file), "utf8"));
    return [`==== ${name} ${version}${license ? ` (${license})` : ""}`, ...texts].join("\n\n");
  });
  return `${[...sections.sort(), C_LIBRARY].join("\n\n")}\n`;
}
