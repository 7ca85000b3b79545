import { spawnSync } from "node:child_process";
import { labAvailable, startLab } from "@podferry/lab";
import { beforeAll, describe, expect, test } from "vitest";
import { checkPod, readPodFiles } from "../src/index.ts";
import { INVALID_PODS, podWith, VALID_PODS, YAML_CASES } from "./manifest-cases.ts";

describe.runIf(labAvailable("pod files beside a real API server", "cluster"))(
  "pod files beside a real API server",
  () => {
    let kubectl: (input: string, ...args: string[]) => { stdout: string; stderr: string };
    beforeAll(async () => {
      const lab = await startLab("cluster");
      kubectl = (input, ...args) =>
        spawnSync(lab("LAB_KUBECTL"), ["--kubeconfig", lab("KUBECONFIG"), ...args, "-f", "-"], {
          input,
          encoding: "utf8",
        });
    });
    const create = (pods, output) =>
      kubectl(pods.map((pod) => JSON.stringify(pod)).join("\n"), "create", "--dry-run=server", "-o", output);

    test("it refuses each pod that podferry refuses", () => {
      const pods = INVALID_PODS.map(([, changes], index) => podWith(changes, `case-${index}`));
      // kubectl itself gives up on a whole file whose labels are not strings.
      const sent = pods.filter((pod) => typeof pod.metadata.labels?.a !== "number");
      expect(create([...sent, podWith("{}", "control")], "name").stdout).toBe("pod/control\n");
    });

    test("it applies the same defaults", () => {
      const pods = VALID_PODS.map((changes, index) => podWith(changes, `case-${index}`));
      const { stdout, stderr } = create(pods, "jsonpath={.spec}{'\\n'}");
      const specs = stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
      expect(specs, stderr).toHaveLength(pods.length);
      // These come from admission plugins, and concern the scheduler only.
      for (const [index, { tolerations: _a, priority: _b, preemptionPolicy: _c, ...spec }] of specs.entries()) {
        expect(checkPod(pods[index]).value?.spec, VALID_PODS[index]).toEqual(spec);
      }
    });

    test("kubectl reads the YAML cases as stated", () => {
      const text = YAML_CASES.map(([yaml]) => `apiVersion: v1\nkind: Any\nmetadata: {name: a}\nvalue: ${yaml}\n`).join(
        "---\n",
      );
      const { stdout, stderr } = kubectl(text, "label", "--local", "a=b", "-o", "jsonpath={@}{'\\n'}");
      expect(stderr).toBe("");
      const values = stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line).value);
      expect(values).toEqual(YAML_CASES.map(([, value]) => value));
    });

    test("what kubectl prints runs as a new pod", () => {
      const pod = podWith("spec: {automountServiceAccountToken: true}");
      const { stdout } = kubectl(
        JSON.stringify(pod),
        "create",
        "--dry-run=server",
        "--show-managed-fields",
        "-o",
        "yaml",
      );
      expect(stdout).toContain("kube-api-access-");
      const [files] = readPodFiles([{ name: "pod.yaml", bytes: Buffer.from(stdout) }]).pods;
      expect(stdout).not.toContain(files.pod.metadata.uid);
      expect(files.pod.status).toBeUndefined();
      expect(JSON.stringify(files.pod)).not.toContain("kube-api-access-");
    });
  },
);
