import { TestProvider } from "@podferry/testkit/test-provider";
import { BACKENDS } from "./lab-backend.ts";

export const openRig = (name, config, options) => TestProvider.open(BACKENDS[name], config, options);
