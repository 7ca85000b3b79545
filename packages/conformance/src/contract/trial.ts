import { deepStrictEqual, ok } from "node:assert";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inspect } from "node:util";
import { type Backend, DEFAULT_SETTINGS, type Logger, type Provider, type Settings } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";
import { openBackend } from "@podferry/provider-kit";
import { removeTree } from "@podferry/system/files";
import { REWRITTEN_NAME } from "../play/image-alias.ts";
import { manifestOf } from "../play/manifest.ts";
import { eventually, waitFor } from "../play/waiting.ts";
import { IMAGE, REGISTRY, type Scenario } from "../scenarios/scenario.ts";
import { type ConformanceOptions, resolve } from "./options.ts";
import { ProviderSubject } from "./provider-subject.ts";

export type PodSketch = Omit<Scenario, "rule" | "steps">;

/** How long the backend's own removal may trail `forget`. */
const REMOVAL_SHARE_OF_TIMEOUT = 0.5;

async function settingsFor(options: ConformanceOptions, image: string): Promise<Settings> {
  const given = await resolve(options.settings, {});
  return {
    images: { rewrite: [{ from: REWRITTEN_NAME, to: image }, ...(given.images?.rewrite ?? [])] },
    lifecycle: { ...DEFAULT_SETTINGS.lifecycle, backoff: { initialSeconds: 1, maxSeconds: 2 }, ...given.lifecycle },
    security: { ...DEFAULT_SETTINGS.security, ...given.security },
    volumes: { ...DEFAULT_SETTINGS.volumes, ...given.volumes },
  };
}

/** `written` is the config's `backend` section. */
export async function checkedConfig<Config>(backend: Backend<Config>, written: object): Promise<Config> {
  const result = (await backend.configSchema?.["~standard"].validate(written)) ?? { value: written as Config };
  if (result.issues) throw new Error(`the ${backend.name} backend refuses this config: ${inspect(result.issues)}`);
  return result.value;
}

/** A backend, opened on a state directory of its own for the length of the suite. */
export class Trial {
  readonly timeoutMs: number;

  private constructor(
    public provider: Provider,
    readonly stateDir: string,
    readonly settings: Settings,
    /** Everything that the backend has logged. */
    readonly logLines: readonly string[],
    private readonly images: { readonly image: string; readonly registry: string },
    private readonly options: ConformanceOptions,
    private readonly openAgain: () => Promise<Provider>,
  ) {
    this.timeoutMs = timeoutMsOf(options);
  }

  static async open<Config>(backend: Backend<Config>, options: ConformanceOptions): Promise<Trial> {
    const config = await checkedConfig(backend, await resolve(options.config, {}));
    const image = await resolve(options.image, IMAGE);
    const registry = await resolve(options.registry, REGISTRY);
    const settings = await settingsFor(options, image);
    const stateDir = await mkdtemp(join(tmpdir(), "podferry-suite-"));
    const lines: string[] = [];
    const keep: Logger["info"] = (fields, message) => void lines.push(`${message} ${inspect(fields, { depth: 9 })}`);
    const log = { debug: keep, info: keep, warn: keep, error: keep };
    const open = (): Promise<Provider> =>
      openBackend(backend, config, { stateDir, settings, log, servesOthers: false });
    return new Trial(await open(), stateDir, settings, lines, { image, registry }, options, open);
  }

  /** Closes the provider and opens another on the same state, as a restart of podferry does. */
  async reopen(meanwhile: () => Promise<unknown>): Promise<void> {
    await this.provider.close();
    await meanwhile();
    this.provider = await this.openAgain();
  }

  async close(): Promise<void> {
    await this.provider.close();
    await removeTree(this.stateDir);
  }

  /** Hands `use` a pod that is yet to be created. Afterwards the pod is removed, and nothing of it may remain. */
  async withPod(name: string, sketch: PodSketch, use: (pod: ProviderSubject) => Promise<unknown>): Promise<void> {
    const { supports } = this.provider.capabilities;
    const onHost = !supports.includes("volumeMounts") && !supports.includes("images");
    const pod = new ProviderSubject(this.provider, await manifestOf(name, sketch, { ...this.images, onHost }));
    try {
      await use(pod);
    } catch (error) {
      await this.remove(pod).catch(() => undefined);
      throw error;
    }
    await this.remove(pod);
    await this.expectNoLeftovers(pod.uid);
  }

  async create(pod: ProviderSubject): Promise<void> {
    deepStrictEqual(await this.provider.create(pod.input), { outcome: "accepted" });
    ok(await eventually(() => pod.statuses.length > 0, this.timeoutMs), "an accepted pod was never reported");
  }

  private async remove(pod: ProviderSubject): Promise<void> {
    try {
      if (pod.statuses.length === 0 || pod.isForgotten) return;
      if (!isTerminal(pod.statuses.at(-1))) await pod.delete(0);
      await waitFor(pod, "ended", this.timeoutMs);
      await this.provider.forget(pod.uid);
      ok(await eventually(() => pod.isForgotten, this.timeoutMs), "no watch event told that the pod was forgotten");
    } finally {
      pod.unwatch();
      if (pod.manifest.hostDirectory) await removeTree(pod.manifest.hostDirectory).catch(() => undefined);
    }
  }

  private async expectNoLeftovers(uid: string): Promise<void> {
    let leftovers: readonly string[] = [];
    const isClean = async (): Promise<boolean> => {
      leftovers = (await this.options.leftovers?.(uid)) ?? [];
      return leftovers.length === 0;
    };
    await eventually(isClean, this.timeoutMs * REMOVAL_SHARE_OF_TIMEOUT, 500);
    ok(leftovers.length === 0, `left behind after delete and forget: ${leftovers.join(", ")}`);
  }
}

export const timeoutMsOf = (options: ConformanceOptions): number => (options.timeoutSeconds ?? 120) * 1000;
