import type { ContainerAddress, LogRequest } from "@podferry/core";
import { HttpError } from "@podferry/provider-kit/http-error";

/** The query of `/containerLogs`, which is a `PodLogOptions`. */
export function parseLogQuery(query: URLSearchParams, nowMs: number): Omit<LogRequest, keyof ContainerAddress> {
  const flag = (name: string): boolean => !["0", "false", undefined].includes(query.get(name)?.toLowerCase());
  const integer = (name: string, min: number): number | undefined => {
    const text = query.get(name);
    if (text === null) return undefined;
    if (/^\d{1,19}$/.test(text) && Number(text) >= min) return Math.min(Number(text), Number.MAX_SAFE_INTEGER);
    throw new HttpError(400, `${name} must be a whole number of at least ${min}`);
  };
  const sinceSeconds = integer("sinceSeconds", 1);
  const sinceTime = query.get("sinceTime");
  if (sinceTime !== null && (sinceSeconds !== undefined || Number.isNaN(Date.parse(sinceTime)))) {
    throw new HttpError(400, "sinceTime must be an RFC 3339 time, and cannot go with sinceSeconds");
  }
  if ((query.get("stream") ?? "All") !== "All") throw new HttpError(400, "stdout and stderr are kept as one stream");
  return {
    follow: flag("follow"),
    previous: flag("previous"),
    timestamps: flag("timestamps"),
    tailLines: integer("tailLines", 0),
    limitBytes: integer("limitBytes", 1),
    sinceMs: sinceTime === null ? sinceSeconds && Math.max(nowMs - sinceSeconds * 1000, 0) : Date.parse(sinceTime),
  };
}
