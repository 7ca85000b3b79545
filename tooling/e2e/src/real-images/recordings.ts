import type { Recording } from "@podferry/conformance/internal";
import recorded from "./recordings.generated.json" with { type: "json" };

export const REAL_RECORDINGS = recorded as unknown as Readonly<Record<string, Recording>>;
