import { type Logger, SetupError } from "@podferry/core";
import pino from "pino";

const LEVELS = ["debug", "info", "warn", "error", "silent"];

/** A daemon's log: one JSON object a line, on stderr. */
export function createLogger(): Logger {
  const level = process.env.PODFERRY_LOG_LEVEL || "info";
  if (!LEVELS.includes(level)) {
    throw new SetupError(`PODFERRY_LOG_LEVEL is "${level}"`, `set it to one of ${LEVELS.join(", ")}`);
  }
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    pino.destination({ fd: 2, sync: true }),
  );
}
