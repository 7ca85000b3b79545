/** Compiles the launcher for each architecture that has a compiler here. podferry works without it, but runs no image. */
import { mkdirSync, renameSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf } from "@podferry/core";
import { errorCode } from "@podferry/system/files";
import { ARCHITECTURES, launcherName, ownArchitecture } from "../src/binary.ts";
import { compile } from "./compile.ts";

const FLAGS = ["-O2", "-static", "-s", "-fstack-protector-strong", "-U_FORTIFY_SOURCE", "-D_FORTIFY_SOURCE=2"];

async function build(architecture: string): Promise<void> {
  const isOwn = process.platform === "linux" && architecture === ownArchitecture();
  const compiler = isOwn ? "cc" : `${architecture}-linux-gnu-gcc`;
  const output = resolve("dist", launcherName(architecture));
  try {
    // Renamed, because a running pod may be reading the old file.
    await compile(compiler, FLAGS, `${output}.${process.pid}`);
    renameSync(`${output}.${process.pid}`, output);
  } catch (error) {
    rmSync(output, { force: true });
    const why = errorCode(error) === "ENOENT" ? `${compiler} is not installed` : messageOf(error);
    console.error(`The launcher for ${architecture} was not built: ${why}`);
  }
}

mkdirSync("dist", { recursive: true });
await Promise.all(ARCHITECTURES.map(build));
