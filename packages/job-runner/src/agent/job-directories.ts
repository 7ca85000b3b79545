import { existsSync, readdirSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { link, mkdir, open, readdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { type PodUsage, ProviderError } from "@podferry/core";
import { IMAGE_HOLDER } from "@podferry/images";
import { errorCode, unlessMissing, writeFileAtomically } from "@podferry/system/files";
import { parseJson } from "@podferry/system/json";
import type { AgentApi, Claim, DesiredFile, JobContents, ReportFile, ReportRequest } from "../protocol/apis.ts";
import {
  ALLOCATION_FILE,
  CLAIMANT_PREFIX,
  DESIRED_FILE,
  type JobReport,
  NOTIFICATION_DIR,
  OUT_DIR,
  parseVersioned,
  REPORT_FILE,
  REVISION_FILE,
  RUN_CLAIM_FILE,
  USAGE_FILE,
} from "../protocol/job-directory.ts";
import { OFFERS_FILE } from "../protocol/pool.ts";
import { gather, isListed } from "./listing.ts";

const REVOKED = "revoked\n";
const TAIL_BYTES = 2048;

/** Where there can be no hard link, as on AFS or across file systems, the job waits for a purge to be made up for. */
async function linkProgram(program: string, path: string): Promise<void> {
  try {
    await link(program, path).catch((error) =>
      errorCode(error) === "ENOENT" ? Promise.reject(error) : symlink(program, path),
    );
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
}

/** One owner's job directories on the submit host. */
export class JobDirectories {
  readonly notificationDir: string;

  constructor(private readonly root: string) {
    this.notificationDir = join(root, NOTIFICATION_DIR);
  }

  pathOf(uid: string, ...names: readonly string[]): string {
    if (!/^\w[\w.-]*$/.test(uid)) throw new ProviderError("bad-request", `${JSON.stringify(uid)} is not a pod UID`);
    return join(this.root, uid, ...names);
  }

  async list(): Promise<string[]> {
    return ((await unlessMissing(readdir(this.root))) ?? []).filter((name) => !name.startsWith("."));
  }

  async create(uid: string): Promise<void> {
    await mkdir(this.pathOf(uid, OUT_DIR), { recursive: true, mode: 0o700 });
  }

  /** The revisions come last, and so show that the rest is there. */
  async fill({ id, pods, programs }: Omit<JobContents, "files">): Promise<void> {
    for (const each of new Set([id, ...pods.map(({ uid }) => uid)])) await this.create(each);
    await Promise.all(programs.map((program) => linkProgram(program, this.pathOf(id, basename(program)))));
    for (const pod of pods) {
      if (pod.uid !== id) await writeFileAtomically(this.pathOf(pod.uid, ALLOCATION_FILE), id, { sync: false });
      await this.desire(pod);
    }
  }

  allocationOf(uid: string): Promise<string | undefined> {
    return unlessMissing(readFile(this.pathOf(uid, ALLOCATION_FILE), "utf8"));
  }

  async offer({ id, text, programs }: Parameters<AgentApi["offer"]>[0]): Promise<void> {
    if (programs.length > 0) await this.fill({ id, pods: [], programs });
    await writeFileAtomically(this.pathOf(id, OFFERS_FILE), text, { sync: false });
  }

  async claims(uids: readonly string[]): Promise<Claim[]> {
    return gather(uids, async (uid) => {
      const names = (await unlessMissing(readdir(this.pathOf(uid)))) ?? [];
      const jobIds = names.flatMap((name) =>
        name.startsWith(CLAIMANT_PREFIX) ? name.slice(CLAIMANT_PREFIX.length) : [],
      );
      return names.includes(RUN_CLAIM_FILE) ? { uid, jobIds } : undefined;
    });
  }

  async restore(job: JobContents & { readonly started: readonly string[] }): Promise<void> {
    for (const each of [job.id, ...job.started]) await this.create(each);
    for (const uid of job.started) await writeFile(this.pathOf(uid, RUN_CLAIM_FILE), "", { flag: "a" });
    for (const [name, text] of Object.entries(job.files))
      await writeFile(this.pathOf(job.id, name), text, { mode: 0o700 });
    await this.fill(job);
  }

  async imageHolder(uid: string): Promise<string> {
    await this.create(uid);
    await writeFile(this.pathOf(uid, IMAGE_HOLDER), "");
    return this.pathOf(uid, IMAGE_HOLDER);
  }

  async desire({ uid, revision, text }: DesiredFile): Promise<void> {
    await writeFileAtomically(this.pathOf(uid, DESIRED_FILE), text, { sync: false });
    await writeFileAtomically(this.pathOf(uid, REVISION_FILE), String(revision), { sync: false });
  }

  /** Of the pods that have this output file. */
  readOutputs(uids: readonly string[], file: string): Promise<ReportFile[]> {
    return gather(uids, async (uid) => {
      const path = this.pathOf(uid, OUT_DIR, file);
      const text = (await isListed(path)) ? await unlessMissing(readFile(path, "utf8")) : undefined;
      return text === undefined ? undefined : { uid, text };
    });
  }

  async readReports(requests: readonly ReportRequest[]): Promise<ReportFile[]> {
    const known = new Map(requests.map(({ uid, knownSequence = -1 }) => [uid, knownSequence]));
    const files = await this.readOutputs([...known.keys()], REPORT_FILE);
    return files.filter(({ uid, text }) => (parseJson(text) as JobReport | undefined)?.sequence !== known.get(uid));
  }

  /** A file that a dying node tore costs only its own pod's figures. */
  async readUsage(uids: readonly string[]): Promise<PodUsage[]> {
    return (await this.readOutputs(uids, USAGE_FILE)).flatMap(({ text }) => {
      try {
        const usage = parseVersioned(text, "the job's usage").usage as PodUsage;
        return Array.isArray(usage.containers) ? [usage] : [];
      } catch {
        return [];
      }
    });
  }

  async revoke(uid: string): Promise<boolean> {
    const path = this.pathOf(uid, RUN_CLAIM_FILE);
    try {
      // A submit that is still on its way would otherwise make the directory, with no claim in it.
      await this.create(uid);
      writeFileSync(path, REVOKED, { flag: "wx" });
      return true;
    } catch (error) {
      if (errorCode(error) === "EEXIST") return (await readFile(path, "utf8")) === REVOKED;
      // With the quota full, a runner is kept from starting by taking its pod away.
      await this.removeSecrets(uid);
      return !(await isListed(this.pathOf(uid, OUT_DIR, REPORT_FILE)));
    }
  }

  async tail(uid: string, name: string): Promise<string> {
    const file = (await isListed(this.pathOf(uid, name))) && (await unlessMissing(open(this.pathOf(uid, name))));
    if (!file) return "";
    try {
      const position = Math.max(0, (await file.stat()).size - TAIL_BYTES);
      const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(TAIL_BYTES), position });
      return buffer.toString("utf8", 0, bytesRead);
    } finally {
      await file.close();
    }
  }

  hasEnded(uid: string): boolean {
    return !existsSync(this.pathOf(uid, DESIRED_FILE));
  }

  async removeSecrets(uid: string): Promise<void> {
    // The second is the draft of a write that was cut off.
    for (const name of [DESIRED_FILE, `${DESIRED_FILE}.new`, IMAGE_HOLDER])
      await rm(this.pathOf(uid, name), { force: true });
  }

  async remove(uid: string): Promise<void> {
    // The scheduler may be writing the job's last output.
    await rm(this.pathOf(uid), { recursive: true, force: true, maxRetries: 5 });
  }

  /** Each `podferry run` is an owner of its own, and would otherwise leave a directory behind. */
  removeRootIfUnused(): void {
    try {
      if (readdirSync(this.root).some((name) => name !== NOTIFICATION_DIR)) return;
      rmSync(this.notificationDir, { recursive: true, force: true });
      rmdirSync(this.root);
    } catch {
      // Another agent has begun to use it.
    }
  }
}
