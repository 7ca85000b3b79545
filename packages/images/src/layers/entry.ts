export interface Attributes {
  readonly mode: number;
  readonly uid: number;
  readonly gid: number;
  readonly mtimeMs: number;
}

/** One header of a layer's tar file, as the image's author wrote it. */
export interface Entry extends Attributes {
  readonly path: string;
  readonly type: "file" | "directory" | "symlink" | "link" | "fifo" | "device";
  readonly size: number;
  /** Of a symbolic or hard link. */
  readonly target?: string;
}

/** For all layers of an image together, with the directories that they imply. */
export const MAX_ENTRIES = 2_000_000;
export const MAX_PATH_BYTES = 4095;
export const MAX_DEPTH = 256;
