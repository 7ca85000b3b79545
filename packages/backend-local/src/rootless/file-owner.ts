import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { Readable } from "node:stream";
import { removeTree } from "@podferry/core";
import type { Unpacker } from "@podferry/images";
import { type IdMap, newUserNamespace, outputOf, type RunOptions, runPlan, withIds } from "@podferry/launcher";
import { DEFAULT_PATH } from "../processes/find-command.ts";

/** Handles files as the containers' root. With subordinate ids, podferry's own account could not even remove them. */
export class FileOwner implements Unpacker {
  readonly owners: Unpacker["owners"];
  readonly mapName: string;

  constructor(
    private readonly launcher: string,
    private readonly idMap: IdMap | undefined,
  ) {
    this.owners = idMap ? "real" : "root";
    const ranges = JSON.stringify([idMap?.uids, idMap?.gids]);
    this.mapName = idMap ? `ids-${createHash("sha256").update(ranges).digest("hex").slice(0, 12)}` : "root";
  }

  run = (argv: readonly string[], input?: Readable, signal?: AbortSignal): Promise<Buffer> =>
    this.#run(this.idMap, argv, { input, signal });

  remove = async (path: string): Promise<void> => {
    await removeTree(path).catch((error) => {
      if (!this.idMap) throw error;
    });
    if (existsSync(path)) await this.run(["rm", "-rf", "--", path]);
  };

  async measure(path: string): Promise<number> {
    // Files that go while it counts make du fail, with the sum printed all the same.
    return Number.parseInt(String(await this.run(["sh", "-c", 'du -sxk -- "$0"; :', path])), 10) * 1024 || 0;
  }

  async changeGroup(paths: readonly string[], group: number): Promise<void> {
    const input = Readable.from([paths.join("\0")]);
    await this.#run(this.idMap && withIds(this.idMap, [], [group]), ["xargs", "-0", "chgrp", "-h", `+${group}`], {
      input,
    });
  }

  #run(idMap: IdMap | undefined, [command = "", ...args]: readonly string[], options: RunOptions): Promise<Buffer> {
    const PATH = `${DEFAULT_PATH}:${process.env.PATH ?? ""}`;
    if (!idMap?.helpers)
      return outputOf(spawn(command, args, { env: { PATH }, signal: options.signal }), options.input);
    return runPlan(
      this.launcher,
      [...newUserNamespace(idMap), ["env", `PATH=${PATH}`], ["exec", command, ...args]],
      options,
    );
  }
}
