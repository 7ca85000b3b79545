import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { missingObjects, referencedObjects } from "@podferry/core/resolve";
import { type FilePod, type PodFiles, readPodFiles } from "@podferry/manifest";
import { describeProblem, InputError } from "@podferry/manifest/input-error";
import { ifPossible } from "@podferry/system/if-possible";
import { note } from "../print/terminal.ts";
import { readInput } from "../read-input.ts";

const MAX_NOTES = 20;

function filesAt(path: string): readonly string[] {
  if (path === "-" || !ifPossible(() => statSync(path).isDirectory())) return [path];
  const names = readdirSync(path).filter((name) => /\.(ya?ml|json)$/.test(name));
  if (names.length === 0) throw new InputError({ at: { file: path }, problem: "no .yaml, .yml or .json file is here" });
  return names.sort().map((name) => join(path, name));
}

/** Under a kubelet the pod would wait for these to appear. Here they never will. */
function requireObjects(files: PodFiles & FilePod): void {
  const missing = missingObjects(files).map((finding) => ({
    ...files.locate(finding),
    fix: "add it to the files given to podferry run, or set optional: true",
  }));
  const tokens = referencedObjects(files.pod).tokens.map(({ volume }) => {
    const field = `spec.volumes[${files.pod.spec.volumes?.findIndex(({ name }) => name === volume)}].projected`;
    const message = "only a cluster can issue a service account token";
    return { ...files.locate({ field, message }), fix: "remove the serviceAccountToken source, or use a Secret" };
  });
  if (missing.length + tokens.length > 0) throw new InputError(...missing, ...tokens);
}

/** Each path is a file, a directory of files, or `-` for stdin. */
export async function loadPods(paths: readonly string[]): Promise<PodFiles> {
  const contents = [];
  for (const path of new Set(paths.flatMap(filesAt))) {
    const name = path === "-" ? "(stdin)" : path;
    contents.push({ name, bytes: await readInput(name, path === "-" ? process.stdin : undefined) });
  }
  const files = readPodFiles(contents);
  for (const problem of files.notes.slice(0, MAX_NOTES)) note(describeProblem(problem));
  if (files.notes.length > MAX_NOTES) note(`and ${files.notes.length - MAX_NOTES} more notes`);
  for (const pod of files.pods) requireObjects({ ...files, ...pod });
  return files;
}
