import { extract } from "tar-stream";
import { expect, test } from "vitest";
import { directory, file, hardLink, opaque, symlink, tarOf, whiteout } from "./layer.ts";

async function headersOf(entries) {
  const reader = extract();
  reader.end(await tarOf(entries));
  const headers = [];
  for await (const entry of reader) headers.push(entry.resume().header);
  return headers;
}

test("entries are written as given, hostile ones too", async () => {
  const entries = [
    file("../outside", "text", { uid: 7, gid: 8, mode: 0o4755 }),
    file("/absolute", "", { mode: 0 }),
    directory("a", { mode: 0 }),
    symlink("a/link", "/etc"),
    hardLink("hard", "../../etc/passwd"),
    whiteout("a/gone"),
    opaque("a"),
  ];
  expect(await headersOf(entries)).toMatchObject([
    { name: "../outside", size: 4, uid: 7, gid: 8, mode: 0o4755 },
    { name: "/absolute", mode: 0 },
    { name: "a/", type: "directory", mode: 0 },
    { name: "a/link", type: "symlink", linkname: "/etc" },
    { name: "hard", type: "link", linkname: "../../etc/passwd" },
    { name: "a/.wh.gone" },
    { name: "a/.wh..wh..opq" },
  ]);
});
