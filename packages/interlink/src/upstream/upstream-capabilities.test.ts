import { DEFAULT_SETTINGS } from "@podferry/core";
import { admit } from "@podferry/core/admission";
import { expect, test } from "vitest";
import { upstreamCapabilities } from "./upstream-capabilities.ts";

test("a stop signal and a size limit, which only the site could honour, are warned about by name", () => {
  const app = { name: "app", lifecycle: { stopSignal: "SIGINT" }, volumeMounts: [{ name: "v", mountPath: "/v" }] };
  const spec = { restartPolicy: "Never", containers: [app], volumes: [{ name: "v", emptyDir: { sizeLimit: "1Mi" } }] };
  const { warnings } = admit({ metadata: {}, spec }, upstreamCapabilities([]), DEFAULT_SETTINGS);
  expect(warnings.map(({ field }) => field)).toEqual([
    "spec.containers[0].lifecycle.stopSignal",
    "spec.volumes[0].emptyDir.sizeLimit",
  ]);
});
