import { readFileSync } from "node:fs";
import { ifPresent } from "@podferry/system/files";

export function readIfPresent(path: string): string | undefined {
  return ifPresent(() => readFileSync(path, "utf8"));
}
