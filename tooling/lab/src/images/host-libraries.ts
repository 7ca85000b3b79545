import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { directory, type Entry, file } from "./layer.ts";

const copy = (from: string, to: string): Entry => file(to, readFileSync(from), { mode: 0o755 });

/** This machine's `echo` as `/app` with its loader, and in `/opt/lib` the C++ library with all that it needs. */
export function dynamicEcho(): Entry[] {
  const linked = execFileSync("ldd", ["/bin/echo"], { encoding: "utf8" });
  const libc = /=> (\S+\/libc\.so\.6)/.exec(linked)?.[1];
  const loader = /^\s+(\/\S+)/m.exec(linked)?.[1];
  if (libc === undefined || loader === undefined) throw new Error(`/bin/echo is not linked with glibc:\n${linked}`);
  const libraries = ["libc.so.6", "libm.so.6", "libgcc_s.so.1", "libstdc++.so.6"];
  return [
    copy("/bin/echo", "app"),
    directory(posix.dirname(loader).slice(1)),
    copy(loader, loader.slice(1)),
    directory("opt"),
    directory("opt/lib"),
    ...libraries.map((name) => copy(posix.join(posix.dirname(libc), name), `opt/lib/${name}`)),
  ];
}
