import { podOf } from "@podferry/testkit";
import { expect, test } from "vitest";
import { mountable, subPathRefusals } from "./pins.ts";

const byPath = { pinGap: () => "it mounts only by path" };

test("a launcher that mounts only by path refuses, by name, what another container could swap", () => {
  const pod = podOf({
    containers: [{ name: "app", volumeMounts: ["data", "config"].map((name) => ({ name, subPath: "a" })) }],
    volumes: [
      { name: "data", persistentVolumeClaim: { claimName: "data" } },
      { name: "config", configMap: { name: "config" } },
    ],
  });
  expect(subPathRefusals(pod, byPath)).toMatchObject([{ field: "spec.containers[0].volumeMounts[0].subPath" }]);
  expect(subPathRefusals(pod, {})).toEqual([]);
  const spec = { mounts: [{ source: "/data/a", pin: { field: "spec.volumes[0]" } }] };
  expect(() => mountable(spec, byPath, false)).toThrow("spec.volumes[0]: another container could swap");
  expect(mountable(spec, byPath, true).mounts).toEqual([{ source: "/data/a" }]);
});
