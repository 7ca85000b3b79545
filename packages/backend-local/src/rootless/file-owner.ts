import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { Readable } from "node:stream";
import type { Unpacker } from "@podferry/images";
import { sha256 } from "@podferry/images";
import { type IdMap, outputOf, type RunOptions, runPlan, type Step, withIds } from "@podferry/launcher";
import { removeTree } from "@podferry/system/files";
import type { JobMemory } from "../options.ts";
import { DEFAULT_PATH } from "../processes/find-command.ts";
import { becomeRoot } from "./user-namespace.ts";

const searchPath = (): string => `${DEFAULT_PATH}:${process.env.PATH ?? ""}`;

/** Handles files as the containers' root. With subordinate ids, podferry's own account could not even remove them. */
export class FileOwner implements Unpacker {
  readonly owners: Unpacker["owners"];
  readonly mapName: string;

  constructor(
    private readonly launcher: string,
    private readonly idMap: IdMap | undefined,
    private readonly memory?: JobMemory,
  ) {
    this.owners = idMap ? "real" : "root";
    const ranges = JSON.stringify([idMap?.uids, idMap?.gids]);
    this.mapName = idMap ? `ids-${sha256(ranges).slice(0, 12)}` : "root";
  }

  run = (argv: readonly string[], input?: Readable, signal?: AbortSignal): Promise<Buffer> => {
    if (this.idMap?.helpers) return this.#runAsRoot(this.idMap, argv, { input, signal });
    return outputOf(spawn(argv[0] ?? "", argv.slice(1), { env: { PATH: searchPath() }, signal }), input);
  };

  /** Node's own removal also fails at a tree that is deeper than a path can be long. */
  remove = async (path: string): Promise<void> => {
    if (!existsSync(path)) return;
    await removeTree(path).catch(() => this.run(["sh", "-c", 'chmod -R u+rwX -- "$0"; rm -rf -- "$0"', path]));
  };

  async measure(path: string): Promise<number> {
    // Files that go while it counts make du fail, with the sum printed all the same.
    const said = await this.#runAsRoot(this.idMap, ["sh", "-c", 'du -sxk -- "$0"; :', path]);
    return Number.parseInt(String(said), 10) * 1024 || 0;
  }

  async changeGroup(paths: readonly string[], group: number): Promise<void> {
    const argv = ["xargs", "-0", "chgrp", "-h", `+${group}`];
    const input = Readable.from([paths.join("\0")]);
    await this.#runAsRoot(this.idMap && withIds(this.idMap, [], [group]), argv, { input });
  }

  #runAsRoot(idMap: IdMap | undefined, argv: readonly string[], options?: RunOptions): Promise<Buffer> {
    const steps: Step[] = [...becomeRoot(idMap, this.memory), ["env", `PATH=${searchPath()}`], ["exec", ...argv]];
    return runPlan(this.launcher, steps, options);
  }
}
