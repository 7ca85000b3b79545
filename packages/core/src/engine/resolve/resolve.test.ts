import { podOf } from "@podferry/testkit";
import fc from "fast-check";
import { expect, test } from "vitest";
import { environmentOf, expandSubPath } from "./environment.ts";
import { expand } from "./expand.ts";
import { verifyNonRoot } from "./identity.ts";
import { missingObjects, referencedObjects } from "./references.ts";
import { volumeFiles } from "./volume-files.ts";

const placement = { hostIp: "10.0.0.1", podIp: "10.0.1.1", allocatable: { cpu: "8" } };
const objects = {
  configMaps: [{ metadata: { name: "map" }, data: { A: "from map", RAW: "$(A)" }, binaryData: { BIN: "/w==" } }],
  secrets: [{ metadata: { name: "secret" }, data: { key: btoa("hush") } }],
};
const inputOf = (spec) => ({ pod: podOf(spec), ...objects, serviceEnv: { A: "service", HOST: "api" } });

function envOf(container) {
  const input = inputOf({ containers: [{ name: "app", ...container }] });
  return Object.fromEntries(environmentOf(input, input.pod.spec.containers[0], placement));
}

test.each([
  ["$(A)", "a"],
  ["$(B)", "$(B)"],
  ["$$(A)", "$(A)"],
  ["$$$(A)", "$a"],
  ["$A ${A} $(A", "$A ${A} $(A"],
  ["$($(A))", "$($(A))"],
  ["$(A $$", "$(A $"],
  ["$", "$"],
])("%s expands to %s", (text, result) => expect(expand(text, (name) => (name === "A" ? "a" : undefined))).toBe(result));

test("doubling each dollar sign protects any text", () => {
  const texts = fc.string({ unit: fc.constantFrom("$", "(", ")", "A") });
  fc.assert(
    fc.property(texts, (text) => expand(text.replaceAll("$", "$$$$"), () => "x") === text),
    { seed: 1 },
  );
});

test("later sources win, and only literal values are expanded", () => {
  const env = [
    { name: "EARLY", value: "$(A) $(HOST) $(LATE)" },
    { name: "LATE", valueFrom: { secretKeyRef: { name: "secret", key: "key" } } },
    { name: "ABSENT", valueFrom: { configMapKeyRef: { name: "map", key: "constructor", optional: true } } },
    { name: "CPU", valueFrom: { resourceFieldRef: { resource: "requests.cpu", divisor: "1m" } } },
    { name: "LIMIT", valueFrom: { resourceFieldRef: { resource: "limits.cpu" } } },
  ];
  expect(
    envOf({ env, envFrom: [{ configMapRef: { name: "map" } }], resources: { requests: { cpu: "700m" } } }),
  ).toEqual({
    A: "from map",
    RAW: "$(A)",
    HOST: "api",
    EARLY: "from map api $(LATE)",
    LATE: "hush",
    CPU: "700",
    LIMIT: "8",
  });
});

test("what is missing is named in the kubelet's words", () => {
  expect(() => envOf({ envFrom: [{ secretRef: { name: "gone" } }] })).toThrow('secret "gone" not found');
  expect(() => envOf({ env: [{ name: "X", valueFrom: { configMapKeyRef: { name: "map", key: "BIN" } } }] })).toThrow(
    "couldn't find key BIN in ConfigMap ns/map",
  );
  expect(() => expandSubPath("$(A)/$(B)", new Map([["A", ""]]))).toThrow("missing value for A, B");
});

test("annotations are written as Go quotes them", () => {
  const input = inputOf({ annotations: { b: 'say "é"\n\u0001\u00a0', a: "1" } });
  const [file] = volumeFiles(
    input,
    { name: "v", downwardAPI: { items: [{ path: "all", fieldRef: { fieldPath: "metadata.annotations" } }] } },
    placement,
  );
  expect(file.data.toString()).toBe('a="1"\nb="say \\"é\\"\\n\\x01\\u00a0"');
});

test.each(["../x", "/x", "a/../../x", "..data", ".", "a\0"])("the item path %j is refused", (path) => {
  expect(() =>
    volumeFiles(inputOf(), { name: "v", configMap: { name: "map", items: [{ key: "A", path }] } }, placement),
  ).toThrow("invalid path");
});

test("only mounted volumes and required references count as missing", () => {
  const input = inputOf({
    containers: [
      { name: "app", volumeMounts: [{ name: "used" }], envFrom: [{ configMapRef: { name: "maybe", optional: true } }] },
    ],
    volumes: [
      { name: "unused", secret: { secretName: "other" } },
      { name: "used", secret: { secretName: "gone" } },
    ],
    imagePullSecrets: [{ name: "pull" }],
  });
  expect(missingObjects(input)).toEqual([{ field: "spec.volumes[1].secret", message: 'secret "gone" not found' }]);
  expect(referencedObjects(input.pod)).toEqual({ configMaps: ["maybe"], secrets: ["gone", "pull"], tokens: [] });
});

test("runAsNonRoot goes by the user that will really run the command", () => {
  const check = (securityContext, user, honoured) => () =>
    verifyNonRoot(podOf({ securityContext: { runAsNonRoot: true } }), { name: "app", securityContext }, user, honoured);
  expect(check({ runAsUser: 5 }, "", true)).not.toThrow();
  expect(check({}, "5:5", true)).not.toThrow();
  expect(check({ runAsUser: 5 }, "0", false)).toThrow("will run as root");
  expect(check({}, "nobody", true)).toThrow("non-numeric user (nobody)");
});
