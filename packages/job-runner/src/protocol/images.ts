import type { RegistryCredential } from "@podferry/core";
import type { CacheSettings, FoundImage } from "@podferry/images";

/** The submit host's images. */
export interface SiteImageSettings {
  readonly cache: CacheSettings;
  /** Where format 1 kept its SIFs. */
  readonly formatOneDir: string;
  readonly workDir: string;
  readonly trusted: boolean;
  /** Whether compute nodes read the cache itself, so that layers are worth making ready to mount. */
  readonly squashes: boolean;
  readonly subordinateIds: boolean;
}

export interface SiteImage extends FoundImage {
  /** The names of the files beside `path` that a node needs with it. */
  readonly files?: readonly string[];
}

export interface InspectRequest {
  readonly settings: SiteImageSettings;
  readonly name: string;
  readonly credentials: readonly RegistryCredential[];
}

/** On the standard input of the runner's `pull` role, which prints a `SiteImage`. */
export interface PullRequest {
  readonly settings: SiteImageSettings;
  readonly name: string;
  readonly credential?: RegistryCredential;
}

export interface HoldRequest {
  readonly settings: SiteImageSettings;
  readonly uid: string;
  readonly paths: readonly string[];
}
