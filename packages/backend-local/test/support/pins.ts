import { closeSync, fstatSync, mkdirSync, openSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** A mount of `sub`, in a volume, as the engine has checked it. `swap` is what a running container might do next. */
export function pinnedMount({ onTestFinished }, rig, target, { readOnly = false, isFile = false } = {}) {
  const [source, outside] = [0, 1].map(() => join(rig.volume("").source, "sub"));
  for (const [path, text] of [
    [source, "checked\n"],
    [outside, "outside\n"],
  ]) {
    if (!isFile) mkdirSync(path);
    writeFileSync(isFile ? path : join(path, "file"), text);
  }
  const fd = openSync(source, "r");
  onTestFinished(() => closeSync(fd));
  const { dev, ino } = fstatSync(fd, { bigint: true });
  function swap() {
    renameSync(source, `${source}.moved`);
    symlinkSync(outside, source);
  }
  return { source, target, readOnly, pin: { fd, identity: `${dev}:${ino}`, field: "the.field" }, swap };
}
