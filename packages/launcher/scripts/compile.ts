import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const SOURCES = fileURLToPath(new URL("../native/", import.meta.url));
const WARNINGS = ["-Wall", "-Wextra", "-Wno-unused-parameter"];

export async function compile(compiler: string, flags: readonly string[], output: string): Promise<void> {
  const files = readdirSync(SOURCES).filter((name) => name.endsWith(".c"));
  await promisify(execFile)(compiler, ["-std=gnu11", "-pthread", ...WARNINGS, ...flags, ...files, "-o", output], {
    cwd: SOURCES,
  });
}

/** For tests. Any finding ends the launcher, and so does any warning its build. */
export function compileWithSanitizers(output: string): Promise<void> {
  return compile("cc", ["-g", "-O1", "-Werror", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"], output);
}
