import type { Pod, PodSpec } from "@podferry/core";
import { interlinkBackend } from "@podferry/interlink";
import { defaultedPod, TestProvider } from "@podferry/testkit/test-provider";

/** Unless the spec says otherwise, it never restarts and has a grace period of 1 s. */
export const podOf = (spec: PodSpec): Pod => defaultedPod({ terminationGracePeriodSeconds: 1, ...spec });

/** The interlink backend, opened as a node would open it. */
export const openSiteUser = (stateDir: string, config: object): Promise<TestProvider> =>
  TestProvider.open(interlinkBackend, config, { stateDir });
