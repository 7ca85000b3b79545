import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";

/** Other pods come and go meanwhile, so whatever cannot be read is passed over. Links are not followed. */
export async function filesHolding(dir: string, texts: readonly string[]): Promise<string[]> {
  const found: string[] = [];
  for (const entry of await readdir(dir, { withFileTypes: true }).catch(() => [])) {
    const path = join(dir, entry.name);
    if (entry.isDirectory()) found.push(...(await filesHolding(path, texts)));
    const content = entry.isFile() ? await readFile(path).catch(() => undefined) : undefined;
    if (texts.some((text) => content?.includes(text))) found.push(path);
  }
  return found;
}
