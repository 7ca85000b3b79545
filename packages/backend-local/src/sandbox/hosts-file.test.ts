import { expect, test } from "vitest";
import { hostsFile } from "./hosts-file.ts";

test.each([
  [false, "# Kubernetes-managed hosts file."],
  [true, "# Kubernetes-managed hosts file (host network)."],
])("with hostNetwork %s it has a kubelet's heading, and the machine's names last", (hostNetwork, heading) => {
  const sandbox = { pod: { spec: { hostNetwork } }, hostnames: ["p"] };
  const lines = hostsFile(sandbox, "10.0.0.5", "10.1.1.1 login").split("\n");
  expect([lines[0], ...lines.slice(-2)]).toEqual([heading, "10.0.0.5\tp", "10.1.1.1 login"]);
});
