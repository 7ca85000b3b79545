import { canRun, labAvailable, startLab } from "@podferry/lab";
import { findTool } from "../../src/processes/find-command.ts";

export const lab = labAvailable("local backend: images", "images") ? await startLab("images") : undefined;

export const hasBubblewrap = canRun(
  "local backend: bubblewrap",
  ["bwrap", "busybox"].filter((tool) => !findTool(tool)),
);

export const hasBusybox = canRun("local backend: conformance", findTool("busybox") ? [] : ["busybox"]);
