export type * from "./apis.ts";
export { decodeLogChunk, readFrames } from "./frames.ts";
export * from "./images.ts";
export * from "./job-directory.ts";
export { Link } from "./link.ts";
export { parseNote } from "./note.ts";
export { remoteSession } from "./sessions.ts";
