import type { Backend } from "@podferry/core";
import { type InterlinkConfig, interlinkConfigSchema } from "./config.ts";
import { checkSite } from "./doctor.ts";
import { openProvider } from "./provider.ts";

export const interlinkBackend: Backend<InterlinkConfig> = {
  apiVersion: 1,
  name: "interlink",
  configSchema: interlinkConfigSchema,
  open: openProvider,
  doctor: checkSite,
};
