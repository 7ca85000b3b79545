import type {
  BackendContext,
  ContainerRuntime,
  ImageStore,
  PodEvent,
  PodInput,
  PodReport,
} from "../contracts/index.ts";
import type { JournalEntry, Snapshot } from "../engine/lifecycle/events.ts";
import type { ImagePuller } from "./image-puller.ts";

/** Where a pod's journal and input are kept. Calls for one pod take effect in order. */
export interface PodStorage {
  dirOf(uid: string): string;
  /** After a call that failed, the next one stores `snapshot` in place of the journal. */
  append(uid: string, entries: readonly JournalEntry[], options: { snapshot: Snapshot; sync: boolean }): Promise<void>;
  writeInput(uid: string, input: PodInput): Promise<void>;
  removeInput(uid: string): Promise<void>;
}

/** What all pods of one provider share. */
export interface Host {
  readonly runtime: ContainerRuntime;
  readonly context: BackendContext;
  readonly store: PodStorage;
  readonly statuses: { publish(pod: PodReport): void; announce(event: PodEvent): void };
  pullerOf(images: ImageStore): ImagePuller;
}
