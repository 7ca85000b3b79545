export * from "./apis.ts";
export * from "./array.ts";
export * from "./images.ts";
export * from "./job-directory.ts";
export { parseNote } from "./note.ts";
export * from "./pool.ts";
