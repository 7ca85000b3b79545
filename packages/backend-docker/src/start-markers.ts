import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { InstanceRef } from "@podferry/core";
import { unlessMissing } from "@podferry/system/files";
import { type Daemon, ignoring } from "./daemon.ts";
import type { HostProcesses } from "./host-processes.ts";
import { instanceName } from "./labels.ts";

/**
 * A daemon that is stopped in the middle of a start can run the command and still call the container "created". So a
 * start without a gate first names a witness: an exec that is never run, which Docker keeps only in memory. If the witness is gone, the
 * daemon has restarted since, and "created" proves nothing.
 */
export class StartMarkers {
  readonly #witnesses = new Map<string, string>();

  constructor(
    private readonly daemon: Daemon,
    private readonly processes: HostProcesses,
    private readonly sandboxDir: (podUid: string) => string,
  ) {}

  async mark(ref: InstanceRef, sandboxContainer: string): Promise<void> {
    let witness = this.#witnesses.get(ref.podUid);
    if (witness === undefined || !(await this.#exists(witness))) {
      const exec = await this.daemon.ask((docker, abortSignal) =>
        docker.getContainer(sandboxContainer).exec({ Cmd: ["true"], abortSignal }),
      );
      witness = exec.id;
      this.#witnesses.set(ref.podUid, witness);
    }
    await writeFile(this.#path(ref), witness, { mode: 0o600 });
  }

  /** For a container that is "created". If it may have run, nothing of it runs any more on return. */
  async mayHaveRun(ref: InstanceRef, containerId: string): Promise<boolean> {
    const witness = await unlessMissing(readFile(this.#path(ref), "utf8"));
    if (!witness || (await this.#exists(witness))) return false;
    if ((await this.processes.killUntracked(containerId)) === "may have run") return true;
    await this.clear(ref);
    return false;
  }

  async clear(ref: InstanceRef): Promise<void> {
    await rm(this.#path(ref), { force: true });
  }

  forgetPod(podUid: string): void {
    this.#witnesses.delete(podUid);
  }

  async #exists(witness: string): Promise<boolean> {
    const found = await this.daemon
      .ask((docker, abortSignal) => docker.getExec(witness).inspect({ abortSignal }))
      .catch(ignoring(404, 409));
    return found !== undefined;
  }

  #path(ref: InstanceRef): string {
    return join(this.sandboxDir(ref.podUid), `${instanceName(ref)}.starting`);
  }
}
