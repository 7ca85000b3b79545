/** Compiles the launcher for each architecture that has a compiler here. podferry works without it, but runs no image. */
import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { ARCHITECTURES, launcherName, ownArchitecture } from "../src/binary.ts";
import { compile } from "./compile.ts";

const FLAGS = ["-O2", "-static", "-s", "-fstack-protector-strong", "-U_FORTIFY_SOURCE", "-D_FORTIFY_SOURCE=2"];

async function build(architecture: string): Promise<void> {
  const isOwn = process.platform === "linux" && architecture === ownArchitecture();
  const compiler = isOwn ? "cc" : `${architecture}-linux-gnu-gcc`;
  try {
    await compile(compiler, FLAGS, resolve("dist", launcherName(architecture)));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const why = code === "ENOENT" ? `${compiler} is not installed` : message;
    console.error(`The launcher for ${architecture} was not built: ${why}`);
  }
}

mkdirSync("dist", { recursive: true });
await Promise.all(ARCHITECTURES.map(build));
