import { untilAborted } from "@podferry/system/waiting";
import {
  type Container,
  type ImageInfo,
  type ImageStore,
  messageOf,
  type PodInput,
  type RegistryCredential,
  type Settings,
} from "../contracts/index.ts";
import { pullCredentials } from "../engine/images/credentials.ts";
import { parseImageReference, rewriteImage } from "../engine/images/reference.ts";
import { type Announcement, normal, warning } from "../engine/lifecycle/announcements.ts";
import { duration } from "../engine/text.ts";

type ImageResult =
  | { readonly outcome: "ready"; readonly name: string; readonly info: ImageInfo }
  | {
      readonly outcome: "waiting";
      readonly reason: "ErrImagePull" | "ErrImageNeverPull" | "InvalidImageName";
      readonly message: string;
    };

interface ImageRequest {
  readonly input: PodInput;
  readonly container: Container;
  readonly announce: (event: Announcement) => void;
  readonly signal: AbortSignal;
}

interface Pull {
  readonly result: Promise<ImageInfo>;
  readonly controller: AbortController;
  waiters: number;
  abandonment?: NodeJS.Timeout;
}

/** A pod's wait is interrupted whenever an earlier container needs restarting, and it comes back for the same pull. */
const LINGER_MS = 30_000;

/** The kubelet's image rules on any image store. Pods that need one image with one credential share one pull. */
export class ImagePuller {
  readonly #pulls = new Map<string, Pull>();

  constructor(
    private readonly store: ImageStore,
    private readonly settings: Settings,
  ) {}

  /** Rejects if the store could not be asked, or when aborted. */
  async ensure(request: ImageRequest): Promise<ImageResult> {
    const { image = "", imagePullPolicy } = request.container;
    const name = rewriteImage(image, this.settings);
    if (!parseImageReference(name) && !this.store.accepts?.(name)) {
      const message = `Failed to apply default image tag "${image}": couldn't parse image name "${image}": invalid reference format`;
      request.announce(warning("InspectFailed", message));
      return { outcome: "waiting", reason: "InvalidImageName", message };
    }
    const info =
      imagePullPolicy === "Always" ? undefined : await this.store.inspect(name, pullCredentials(request.input, name));
    if (info) {
      request.announce(normal("Pulled", `Container image "${image}" already present on machine`));
      return { outcome: "ready", name, info };
    }
    if (imagePullPolicy !== "Never") return this.#pull(name, request);
    const message = `Container image "${image}" is not present with pull policy of Never`;
    request.announce(warning("ErrImageNeverPull", message));
    return { outcome: "waiting", reason: "ErrImageNeverPull", message };
  }

  close(): void {
    for (const { controller } of this.#pulls.values()) controller.abort();
  }

  async #pull(name: string, { input, container: { image }, announce, signal }: ImageRequest): Promise<ImageResult> {
    announce(normal("Pulling", `Pulling image "${image}"`));
    const beganAtMs = Date.now();
    const credentials = pullCredentials(input, name);
    let message = "";
    for (const credential of credentials.length > 0 ? credentials : [undefined]) {
      try {
        const info = await this.#share(name, credential, signal);
        const took = duration(Date.now() - beganAtMs);
        const size = info.sizeBytes === undefined ? "" : ` Image size: ${info.sizeBytes} bytes.`;
        announce(
          normal("Pulled", `Successfully pulled image "${image}" in ${took} (${took} including waiting).${size}`),
        );
        return { outcome: "ready", name, info };
      } catch (error) {
        signal.throwIfAborted();
        message = messageOf(error);
      }
    }
    announce(warning("Failed", `Failed to pull image "${image}": ${message}`));
    return { outcome: "waiting", reason: "ErrImagePull", message };
  }

  async #share(name: string, credential: RegistryCredential | undefined, signal: AbortSignal): Promise<ImageInfo> {
    const key = JSON.stringify([name, credential]);
    let pull = this.#pulls.get(key);
    if (!pull) {
      const controller = new AbortController();
      const result = this.store.pull(name, credential, controller.signal).finally(() => this.#pulls.delete(key));
      pull = { result, controller, waiters: 0 };
      this.#pulls.set(key, pull);
    }
    const { controller } = pull;
    clearTimeout(pull.abandonment);
    pull.waiters++;
    try {
      return await untilAborted(pull.result, signal);
    } finally {
      if (--pull.waiters === 0 && signal.aborted)
        pull.abandonment = setTimeout(() => controller.abort(), LINGER_MS).unref();
    }
  }
}
