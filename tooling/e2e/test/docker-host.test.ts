import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { labAvailable, runLab, startLab } from "@podferry/lab";
import { scratchDir, shell } from "@podferry/testkit";
import { PODFERRY_MAIN } from "@podferry/testkit/run-command";
import { expect, test } from "vitest";

test.runIf(labAvailable("on the Docker host", "docker"))(
  "on the Docker host, a probe dials the pod directly",
  async () => {
    const host = (await startLab("docker"))("DOCKER_HOST");
    const dir = scratchDir();
    // A relayed probe would come from the pod's own address.
    const script = `echo ok >/tmp/index.html; httpd -fv -p 80 -h /tmp 2>/log &
    until grep -q response /log; do sleep 0.1; done
    grep -F "$(ip route | awk '/default/ { print $3 }')]:" /log`;
    const readinessProbe = { httpGet: { port: 80 }, periodSeconds: 1, timeoutSeconds: 20 };
    const spec = {
      restartPolicy: "Never",
      activeDeadlineSeconds: 120,
      containers: [shell("main", script, { readinessProbe })],
    };
    const [pod, config] = [join(dir, "pod.json"), join(dir, "config.json")];
    await writeFile(pod, JSON.stringify({ apiVersion: "v1", kind: "Pod", metadata: { name: "probed" }, spec }));
    await writeFile(config, JSON.stringify({ stateDir: "state", backend: { type: "docker", host } }));
    const output = await runLab(
      "docker",
      "run",
      process.execPath,
      PODFERRY_MAIN,
      "run",
      pod,
      "--config",
      config,
      "-o",
      "json",
    );
    expect(JSON.parse(output).status.phase).toBe("Succeeded");
  },
);
