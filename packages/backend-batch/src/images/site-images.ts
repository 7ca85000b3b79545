import type { ImageInfo, ImageStore } from "@podferry/core";
import { cacheLimitsOf, isApptainerUri, ociArchitecture } from "@podferry/images";
import type { PullRequest, SiteImage, SiteImageSettings } from "@podferry/job-runner/protocol";
import { parseJson } from "@podferry/system/json";
import { singleflight } from "@podferry/system/singleflight";
import { reportTransfer, type Transfer } from "@podferry/system/transfers";
import type { AgentConnection } from "../agent/agent-connection.ts";
import type { BatchConfig } from "../config.ts";
import type { Provision } from "../provision/provision.ts";
import { wordsOf } from "../ssh/checked-run.ts";
import { quote } from "../ssh/quote.ts";
import { SessionSlots } from "../ssh/session-slots.ts";
import type { SiteShell } from "../ssh/site-shell.ts";

const PULL_TIMEOUT_MS = 2 * 60 * 60_000;

/** Images on the submit host. It accepts absolute paths of `.sif` files and directories, besides registry names. */
export interface SiteImages extends ImageStore {
  /** For what `inspect` or `pull` returned. */
  locate(info: ImageInfo): SiteImage;
  /** Keeps them from being pruned until the pod has ended. False if one is gone already. */
  hold(uid: string, paths: readonly string[]): Promise<boolean>;
}

interface Parts {
  readonly shell: SiteShell;
  readonly agent: Pick<AgentConnection, "link">;
  readonly provision: Provision;
  readonly config: BatchConfig;
  readonly trusted: boolean;
  /** Whether the compute nodes see the cache. */
  readonly isShared: boolean;
}

export function imageDirOf({ apptainer, workDir }: BatchConfig): string {
  return apptainer.imageDir ?? `${workDir}/images`;
}

export function siteImages({ shell, agent, provision, config, trusted, isShared }: Parts): SiteImages {
  const { apptainer, workDir, subordinateIds } = config;
  const pulls = new SessionSlots(apptainer.maxConcurrentPulls);
  const looking = new Map<string, Promise<ImageInfo | undefined>>();
  const found = new WeakMap<ImageInfo, SiteImage>();

  async function settings(): Promise<SiteImageSettings> {
    const architecture = ociArchitecture(apptainer.architecture ?? (await provision()).architecture);
    const root = imageDirOf(config);
    const { insecureRegistries, path } = apptainer;
    return {
      cache: {
        dir: `${root}/oci-${architecture}`,
        architecture,
        insecureRegistries,
        limits: cacheLimitsOf(config.imageCache),
        apptainer: path,
      },
      formatOneDir: `${root}/${architecture}`,
      squashes: isShared && config.launcher !== "apptainer",
      ...{ workDir, trusted, subordinateIds },
    };
  }

  function remember(image: SiteImage): ImageInfo {
    found.set(image.info, image);
    return image.info;
  }

  const inspect: ImageStore["inspect"] = (name, credentials = []) =>
    singleflight(looking, JSON.stringify([name, credentials]), async () => {
      const image = await (await agent.link()).call("inspectImage", { settings: await settings(), name, credentials });
      return image && remember(image);
    });

  async function pull(request: PullRequest, signal: AbortSignal): Promise<SiteImage> {
    const { preamble, runnerPath } = await provision({ afresh: true });
    const script = `${preamble()}\nexec "$node" ${quote(runnerPath)} pull`;
    const onLine = (line: string): void => {
      const transfer = parseJson(line) as Transfer | undefined;
      if (transfer?.what) reportTransfer(transfer);
    };
    const stdin = JSON.stringify(request);
    const result = await shell.run(script, { stdin, signal, onLine, timeoutMs: PULL_TIMEOUT_MS });
    if (result.exitCode !== 0) throw new Error(/^podferry: (.*)/m.exec(result.stderr)?.[1] ?? wordsOf(result));
    return JSON.parse(String(result.stdout).split("\n").at(-1) ?? "");
  }

  return {
    accepts: (name) => (name.startsWith("/") || isApptainerUri(name)) && !name.includes("\0"),
    inspect,
    async pull(name, credential, signal) {
      if (name.startsWith("/"))
        return (await inspect(name)) ?? Promise.reject(new Error(`${name} does not exist on the submit host`));
      const request = { settings: await settings(), name, credential };
      const free = await pulls.take("run", signal);
      return remember(await pull(request, signal).finally(free));
    },
    locate(info) {
      const image = found.get(info);
      if (!image) throw new Error(`${info.id} was not found on the submit host`);
      return image;
    },
    hold: async (uid, paths) => (await agent.link()).call("holdImages", { settings: await settings(), uid, paths }),
  };
}
