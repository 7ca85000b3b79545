import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { removeTree } from "@podferry/system/files";
import { KeyedQueue } from "@podferry/system/keyed-queue";
import type { BackendContext, ContainerRuntime, PodInput } from "../contracts/index.ts";
import type { PodStorage } from "./host.ts";
import { PodVolumes } from "./volumes/pod-volumes.ts";

/** A pod's input and all that is made from it. Writes take turns, so that none can put a secret back after `discard`. */
export class PodFiles {
  readonly volumes: PodVolumes;
  readonly sandboxDir: string;
  readonly messagesDir: string;
  readonly #turns = new KeyedQueue();
  #input: PodInput | undefined;

  constructor(
    private readonly uid: string,
    input: PodInput | undefined,
    private readonly store: PodStorage,
    runtime: ContainerRuntime,
    context: BackendContext,
  ) {
    const memory = join(runtime.memoryDir ?? "/dev/shm", `podferry-${context.ownerId}-${uid}`);
    const places = { disk: join(store.dirOf(uid), "volumes"), memory };
    this.volumes = new PodVolumes(places, runtime, context.settings);
    this.sandboxDir = context.sandboxDir(uid);
    this.messagesDir = join(store.dirOf(uid), "messages");
    this.#input = input;
  }

  get input(): PodInput | undefined {
    return this.#input;
  }

  requireInput(): PodInput {
    if (!this.#input) throw new Error("the pod's definition is no longer stored");
    return this.#input;
  }

  /** Returns whether it differs from the stored one. */
  replaceInput(input: PodInput): Promise<boolean> {
    return this.#turns.run(this.uid, async () => {
      if (!this.#input || isDeepStrictEqual(input, this.#input)) return false;
      await this.store.writeInput(this.uid, input);
      this.#input = input;
      return true;
    });
  }

  /** Returns a message for each volume that could not be set up. */
  syncVolumes(): Promise<string[]> {
    return this.#turns.run(this.uid, async () => (this.#input ? this.volumes.sync(this.#input) : []));
  }

  discard(): Promise<void> {
    return this.#turns.run(this.uid, async () => {
      this.#input = undefined;
      // The input goes last, so that a process which finds none need not look for secrets in memory.
      await Promise.all([this.volumes.remove(), removeTree(this.messagesDir)]).finally(() =>
        this.store.removeInput(this.uid),
      );
    });
  }
}
