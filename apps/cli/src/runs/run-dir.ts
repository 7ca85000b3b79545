/** A run's files. Its directory is also its backend's state directory, so runs never wait for each other's lock. */
import { fstatSync, mkdirSync, openSync, readdirSync, rmSync, statSync } from "node:fs";
import { appendFile, readdir, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { messageOf, SetupError } from "@podferry/core";
import {
  errorCode,
  ifPresent,
  readTextIfPresent,
  removeTree,
  unlessMissing,
  writeFileAtomically,
} from "@podferry/system/files";
import { parseJson } from "@podferry/system/json";
import { KeyedQueue } from "@podferry/system/keyed-queue";
import { type Change, RUN_VERSION, type RunDefinition, type RunSecrets, RunState } from "./record.ts";

export const DEFINITION_FILE = "run.json";
const SECRETS_FILE = "objects.json";
const HISTORY_FILE = "history.jsonl";
const LOGS_DIR = "logs";
/** All that stays once a run has ended. */
const RESULTS = [DEFINITION_FILE, HISTORY_FILE, LOGS_DIR];

export class RunDir {
  readonly #appends = new KeyedQueue();
  readonly #unwritten: Change[] = [];

  constructor(readonly path: string) {}

  static list(stateDir: string): RunDir[] {
    const runs = join(stateDir, "runs");
    const entries = ifPresent(() => readdirSync(runs, { withFileTypes: true })) ?? [];
    return entries.flatMap((entry) => (entry.isDirectory() ? new RunDir(join(runs, entry.name)) : []));
  }

  /** It gets the next number. */
  static make(stateDir: string): RunDir {
    try {
      mkdirSync(join(stateDir, "runs"), { recursive: true, mode: 0o700 });
      const last = RunDir.list(stateDir).reduce((most, { id }) => Math.max(most, /^\d+$/.test(id) ? Number(id) : 0), 0);
      const path = join(stateDir, "runs", String(last + 1));
      mkdirSync(path, { mode: 0o700 });
      return new RunDir(path);
    } catch (error) {
      if (errorCode(error) === "EEXIST" && ifPresent(() => RunDir.list(stateDir).length)) return RunDir.make(stateDir);
      const fix = "set stateDir in the config, or XDG_STATE_HOME, to a directory that you can write to";
      throw new SetupError(`cannot use the state directory: ${messageOf(error)}`, fix);
    }
  }

  get id(): string {
    return basename(this.path);
  }

  /** The result says whether the path still leads to this directory. It stays open, so that no other gets its inode. */
  pin(): () => boolean {
    const { ino } = fstatSync(openSync(this.path, "r"));
    return () => ifPresent(() => statSync(this.path).ino) === ino;
  }

  /** The definition comes last: with it the run exists. */
  async define(definition: RunDefinition, secrets: RunSecrets): Promise<void> {
    await writeFileAtomically(join(this.path, SECRETS_FILE), JSON.stringify(secrets), { sync: true });
    await writeFileAtomically(join(this.path, DEFINITION_FILE), JSON.stringify(definition), { sync: true });
  }

  /** Nothing for a run that is just beginning, has been removed, or is of another format. */
  readDefinition(): RunDefinition | undefined {
    const definition = parseJson(readTextIfPresent(join(this.path, DEFINITION_FILE)) ?? "") as
      | RunDefinition
      | undefined;
    return definition?.version === RUN_VERSION ? definition : undefined;
  }

  readSecrets(): RunSecrets {
    const secrets = parseJson(readTextIfPresent(join(this.path, SECRETS_FILE)) ?? "") as RunSecrets | undefined;
    return secrets ?? { configMaps: [], secrets: [], networkKey: "" };
  }

  /** A line that a crash tore was never acted on. */
  readHistory(state: RunState): RunState {
    const lines = readTextIfPresent(join(this.path, HISTORY_FILE))?.split("\n") ?? [];
    for (const change of lines.flatMap((line) => (line && parseJson(line)) || [])) state.apply(change as Change);
    return state;
  }

  readState(): RunState | undefined {
    const definition = this.readDefinition();
    return definition && this.readHistory(new RunState(definition));
  }

  /** For what may be lost. Changes that come together share a write, which does not wait for the disk. */
  appendSoon(change: Change): void {
    if (this.#unwritten.push(change) === 1)
      setImmediate(() => this.append(this.#unwritten.splice(0), { flush: false }).catch(() => {}));
  }

  append(changes: readonly Change[], { flush = true } = {}): Promise<void> {
    const text = changes.map((change) => `\n${JSON.stringify(change)}`).join("");
    return this.#appends.run("", () => appendFile(join(this.path, HISTORY_FILE), text, { mode: 0o600, flush }));
  }

  logsOf(uid: string): string {
    return join(this.path, LOGS_DIR, uid);
  }

  /** For a run that has ended. It takes the whole directory once nothing of the run is shown any more. */
  async tidy(state: RunState): Promise<void> {
    if (state.workloads.every(({ isRemoved }) => isRemoved)) return this.remove();
    for (const name of (await unlessMissing(readdir(this.path))) ?? [])
      if (!RESULTS.includes(name)) await removeTree(join(this.path, name));
    for (const { uid, isRemoved } of state.pods.values())
      if (isRemoved) await rm(this.logsOf(uid), { recursive: true, force: true });
  }

  async remove(): Promise<void> {
    rmSync(join(this.path, DEFINITION_FILE), { force: true });
    await removeTree(this.path);
  }
}
