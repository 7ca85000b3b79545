import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { checkedConfig } from "@podferry/conformance/internal";
import {
  type Backend,
  DEFAULT_SETTINGS,
  type Logger,
  type ObjectMeta,
  type Pod,
  type PodEvent,
  type PodInput,
  type PodReport,
  type PodSpec,
  type PodStatus,
  type Provider,
  type Settings,
  SILENT_LOGGER,
} from "@podferry/core";
import { isTerminal } from "@podferry/core/status";
import { applyPodDefaults } from "@podferry/manifest";
import { openBackend, withBackendContext } from "@podferry/provider-kit";
import { removeTree } from "@podferry/system/files";
import { eventually } from "./eventually.ts";
import { shell } from "./pods.ts";

type BackendOptions = Parameters<typeof withBackendContext>[0];

export interface TestProviderOptions {
  /** Default: a new directory. */
  readonly stateDir?: string;
  readonly settings?: Partial<Settings>;
  readonly servesOthers?: boolean;
}

/** A pod as the API server would store it, which by default never restarts. A string is the script of `app`. */
export function defaultedPod(spec: string | PodSpec, metadata: ObjectMeta = {}): Pod {
  const whole = typeof spec === "string" ? { containers: [shell("app", spec)] } : spec;
  return applyPodDefaults({ metadata: { name: "pod", ...metadata }, spec: { restartPolicy: "Never", ...whole } });
}

async function backendOptions(options: TestProviderOptions, log: Logger): Promise<BackendOptions> {
  const { stateDir = await mkdtemp(join(tmpdir(), "podferry-state-")), settings, servesOthers = false } = options;
  return { stateDir, settings: { ...DEFAULT_SETTINGS, ...settings }, servesOthers, log };
}

/** What `podferry doctor` would find, in order. `written` is the config's `backend` section. */
export async function runDoctor<Config>(backend: Backend<Config>, written: object, options: TestProviderOptions = {}) {
  const config = await checkedConfig(backend, written);
  const whole = await backendOptions(options, SILENT_LOGGER);
  return withBackendContext(whole, async (context) => {
    const checks = [];
    for await (const check of backend.doctor?.(config, context) ?? []) checks.push(check);
    return checks;
  }).finally(() => removeTree(whole.stateDir));
}

/** A backend opened in this process, with all that it has reported. */
export class TestProvider<Config = unknown> {
  provider!: Provider;
  private readonly reports = new Map<string, PodReport[]>();
  readonly allEvents: PodEvent[] = [];

  private constructor(
    private readonly backend: Backend<Config>,
    readonly config: Config,
    private readonly options: BackendOptions,
    readonly warnings: readonly object[],
  ) {}

  /** `written` is the config's `backend` section. */
  static async open<Config>(
    backend: Backend<Config>,
    written: object,
    options: TestProviderOptions = {},
  ): Promise<TestProvider<Config>> {
    const warnings: object[] = [];
    const log: Logger = { ...SILENT_LOGGER, warn: (fields, message) => void warnings.push({ ...fields, message }) };
    const config = await checkedConfig(backend, written);
    const opened = new TestProvider(backend, config, await backendOptions(options, log), warnings);
    await opened.open();
    return opened;
  }

  get stateDir(): string {
    return this.options.stateDir;
  }

  get uids(): string[] {
    return [...this.reports.keys()];
  }

  /** After `provider.close()`, this is a restart of podferry. */
  async open(more: Partial<BackendOptions> = {}): Promise<void> {
    this.provider = await openBackend(this.backend, this.config, { ...this.options, ...more });
    this.reports.clear();
    this.provider.watch((change) => {
      if (change.type === "event") this.allEvents.push(change.event);
      if (change.type === "forgotten") this.reports.delete(change.uid);
      const reports = change.type === "snapshot" ? change.pods : change.type === "status" ? [change.pod] : [];
      for (const report of reports) this.reports.set(report.uid, [...(this.reports.get(report.uid) ?? []), report]);
    });
  }

  /** Returns the UID, and rejects unless the pod is accepted. */
  async create(
    spec: string | PodSpec,
    { metadata, ...objects }: Omit<PodInput, "pod"> & { readonly metadata?: ObjectMeta } = {},
  ): Promise<string> {
    const pod = defaultedPod(spec, metadata);
    const result = await this.provider.create({ pod, ...objects });
    if (result.outcome !== "accepted") throw new Error(JSON.stringify(result));
    return pod.metadata.uid;
  }

  report(uid: string): PodReport | undefined {
    return this.reports.get(uid)?.at(-1);
  }

  /** Since the provider was last opened. */
  statuses(uid: string): PodStatus[] {
    return (this.reports.get(uid) ?? []).map(({ status }) => status);
  }

  events(uid: string): PodEvent[] {
    return this.allEvents.filter((event) => event.uid === uid);
  }

  when(uid: string, holds: (report: PodReport) => unknown): Promise<PodReport> {
    return eventually(() => {
      const report = this.report(uid);
      if (report && holds(report)) return report;
      throw new Error(`still ${JSON.stringify({ report, warnings: this.warnings })}`);
    });
  }

  async reach(uid: string, phase: string): Promise<PodStatus> {
    return (await this.when(uid, ({ status }) => status.phase === phase)).status;
  }

  running(uid: string): Promise<PodReport> {
    return this.when(uid, ({ status }) => status.phase === "Running");
  }

  async ended(uid: string): Promise<PodStatus> {
    return (await this.when(uid, ({ status }) => isTerminal(status))).status;
  }

  async logs(uid: string, container = "app", options: object = {}): Promise<string> {
    return text(await this.provider.logs({ uid, container, ...options }, new AbortController().signal));
  }

  async exec(uid: string, command: readonly string[], container = "app") {
    const session = await this.provider.exec({ uid, container }, command, { stdin: false, tty: false });
    const [stdout, stderr, exitCode] = await Promise.all([
      text(session.stdout),
      text(session.stderr),
      session.exitCode,
    ]);
    return { stdout, stderr, exitCode };
  }

  /** Deletes and forgets every pod first. */
  async close(): Promise<void> {
    const remove = async (uid: string): Promise<void> => {
      await this.provider.delete(uid, { gracePeriodSeconds: 0 });
      await this.ended(uid);
      await eventually(() => this.provider.forget(uid));
    };
    await Promise.all(this.uids.map(remove)).finally(() => this.abandon());
  }

  /** Closes the provider and removes its state, whatever becomes of its pods. */
  async abandon(): Promise<void> {
    await this.provider.close();
    await removeTree(this.stateDir);
  }
}
