import type { ImageInfo, ImageStore } from "@podferry/core";

/** Images on the submit host. It accepts absolute paths of `.sif` files and directories, besides registry names. */
export interface SiteImages extends ImageStore {
  /** The file or directory to give Apptainer, for what `inspect` or `pull` returned. */
  pathOf(info: ImageInfo): Promise<string>;
}
