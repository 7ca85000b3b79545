import type { Container } from "@podferry/core";
import { configMap, FINAL_STATUS, logsOf, secret, shell, toTheEnd } from "./phrases.ts";
import { IMAGE, type Scenarios } from "./scenario.ts";

type Variable = NonNullable<Container["env"]>[number];

const field = (name: string, fieldPath: string): Variable => ({ name, valueFrom: { fieldRef: { fieldPath } } });
const resource = (name: string, of: string, divisor = "1"): Variable => ({
  name,
  valueFrom: { resourceFieldRef: { resource: of, divisor } },
});
const printVariables = (prefix: string): string => `env | grep '^${prefix}' | LC_ALL=C sort`;

const HOSTILE = [
  "",
  "  two  spaces  ",
  "line one\nline two\n",
  "tab\there\\n \\",
  `'single' "double" \`echo injected\``,
  "$HOME ${HOME} $(echo injected); echo injected & | > * ? ~ #",
  "-n --help %s %n = a=b",
  "naïve 日本語 🚢 \u0001\u001b[0m",
];

export const environment: Scenarios = {
  "env-sources": {
    rule: "variables come from every source, in the kubelet's order of strength, and $(VAR) expands once",
    needs: [],
    metadata: { labels: { tier: "batch" }, annotations: { "example.com/note": "a note" } },
    configMaps: [configMap("settings", { A: "from the ConfigMap", B: "weak", C: "weak", RAW: "$(V_A)" })],
    secrets: [secret("keys", { B: "from the Secret", KEY: "s3cret" })],
    ...toTheEnd({
      containers: [
        shell("app", [printVariables("V_"), `[ "$POD_IP" ] && [ "$HOST_IP" ] && echo "has addresses"`, "pwd"], {
          workingDir: "/tmp",
          resources: { requests: { cpu: "250m", memory: "64Mi" } },
          envFrom: [
            { prefix: "V_", configMapRef: { name: "settings" } },
            { prefix: "V_", secretRef: { name: "keys" } },
            { configMapRef: { name: "absent", optional: true } },
          ],
          env: [
            { name: "V_C", value: "from env" },
            { name: "V_EMPTY" },
            { name: "V_EXPANDED", value: "$(V_A), $(V_C), $(V_LATER), $$(V_A), $$, $V_A, $(V_RAW), $(V_A" },
            { name: "V_LATER", value: "later" },
            { name: "V_MAP_KEY", valueFrom: { configMapKeyRef: { name: "settings", key: "RAW" } } },
            { name: "V_SECRET_KEY", valueFrom: { secretKeyRef: { name: "keys", key: "KEY" } } },
            { name: "V_UNSET", valueFrom: { secretKeyRef: { name: "keys", key: "absent", optional: true } } },
            field("V_NAME", "metadata.name"),
            field("V_NAMESPACE", "metadata.namespace"),
            field("V_UID", "metadata.uid"),
            field("V_LABEL", "metadata.labels['tier']"),
            field("V_ANNOTATION", "metadata.annotations['example.com/note']"),
            field("POD_IP", "status.podIP"),
            field("HOST_IP", "status.hostIP"),
            resource("V_CPUS", "requests.cpu"),
            resource("V_MILLICPUS", "requests.cpu", "1m"),
            resource("V_MEMORY", "requests.memory", "1Mi"),
          ],
        }),
      ],
    }),
  },
  "hostile-text": {
    rule: "variables and arguments arrive byte for byte",
    needs: [],
    secrets: [secret("texts", Object.fromEntries(HOSTILE.map((text, index) => [`S${index}`, text])))],
    ...toTheEnd({
      containers: [
        {
          name: "arguments",
          image: IMAGE,
          command: ["printf", "[%s]\\n"],
          args: [...HOSTILE, "$(A) $$(A)"],
          env: [{ name: "A", value: "a b" }],
        },
        shell("variables", [...HOSTILE.map((_, index) => `printf '[%s] [%s]\\n' "$E${index}" "$S${index}"`)], {
          envFrom: [{ secretRef: { name: "texts" } }],
          env: HOSTILE.map((value, index) => ({ name: `E${index}`, value })),
        }),
        // No shell here: one would drop the names that it cannot use.
        {
          name: "names",
          image: IMAGE,
          command: ["awk", 'BEGIN { print ENVIRON["dotted.name"], ENVIRON["with-dash"], ENVIRON["IFS"] }'],
          env: ["dotted.name", "with-dash", "IFS"].map((name) => ({ name, value: `<${name}>` })),
        },
      ],
    }),
  },
  "env-appears": {
    rule: "a missing ConfigMap or key holds only the container that reads it, until it appears",
    needs: ["podUpdates"],
    secrets: [secret("keys", { other: "x" })],
    spec: {
      containers: [
        shell("no-map", printVariables("V_"), { envFrom: [{ configMapRef: { name: "late" } }] }),
        shell("no-key", printVariables("V_"), {
          env: [{ name: "V_KEY", valueFrom: { secretKeyRef: { name: "keys", key: "late" } } }],
        }),
        shell("unaffected", "true"),
      ],
    },
    steps: [
      {
        see: "status",
        when: {
          containers: {
            "no-map": { state: "CreateContainerConfigError" },
            "no-key": { state: "CreateContainerConfigError" },
            unaffected: { state: "terminated" },
          },
        },
      },
      {
        do: "update",
        change: { configMaps: [configMap("late", { V_MAP: "here" })], secrets: [secret("keys", { late: "here" })] },
      },
      FINAL_STATUS,
      ...logsOf("no-map", "no-key"),
    ],
  },
};
