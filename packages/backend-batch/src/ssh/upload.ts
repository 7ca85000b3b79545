import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { basename } from "node:path/posix";
import { Readable } from "node:stream";
import { withTransfer } from "@podferry/system/transfers";
import { runChecked } from "./checked-run.ts";
import type { SiteShell } from "./site-shell.ts";

const TIMEOUT_MS = 30 * 60_000;

// Not SFTP: sites turn it off, and a noisy rc file breaks it.
const STORE = `path=$1 partial=$2 size=$3 mode=$4
trap 'rm -f "$partial"' EXIT
trap 'exit 1' HUP PIPE TERM
mkdir -p "\${path%/*}/" && cat >"$partial" || exit
[ $(wc -c <"$partial") -eq "$size" ] || { echo "the upload was cut short" >&2; exit 1; }
chmod "$mode" "$partial" && mv -f "$partial" "$path"`;

/** Replaces the file at an absolute path with all of the content or not at all. Only the account can read it. */
export async function upload(
  shell: SiteShell,
  path: string,
  content: Uint8Array | string | { readonly file: string },
  options: { readonly executable?: boolean } = {},
): Promise<void> {
  const isFile = typeof content === "object" && "file" in content;
  const size = isFile ? (await stat(content.file)).size : Buffer.byteLength(content);
  const stdin = isFile ? createReadStream(content.file, { highWaterMark: 2 ** 20 }) : content;
  const args = [path, `${path}.${randomUUID()}.partial`, String(size), options.executable ? "700" : "600"];
  try {
    await withTransfer(`uploading ${basename(path)}`, size, (count) => {
      // Paused first, or the listener would set it flowing before there is a connection.
      if (stdin instanceof Readable) stdin.pause().on("data", (chunk) => count(chunk.length));
      return runChecked(shell, `write ${path}`, STORE, { args, stdin, timeoutMs: TIMEOUT_MS });
    });
  } finally {
    if (typeof stdin === "object" && "destroy" in stdin) stdin.destroy();
  }
}
