import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { labAvailable, labLogin, publicBusybox, startLab } from "@podferry/lab";
import { eventually, scratchDir, shell } from "@podferry/testkit";
import { CHART, helm } from "@podferry/testkit/chart";
import { Cluster } from "@podferry/testkit/cluster";
import { podferryImage } from "@podferry/testkit/podferry-image";
import { TestNamespace } from "@podferry/testkit/test-namespace";
import { expect, test } from "vitest";

/** The lab's sshd listens on this machine's loopback, which the cluster's pods do not reach. */
async function relayed(context, host, login) {
  const relay = createServer({ noDelay: true }, (client) => {
    const server = connect({ host: login.host, port: login.port, noDelay: true });
    for (const [from, to] of [
      [client, server],
      [server, client],
    ])
      from.on("error", () => to.destroy()).pipe(to);
  });
  await once(relay.listen(0, host), "listening");
  context.onTestFinished(() => void relay.close());
  const { port } = relay.address();
  return { port, knownHosts: readFileSync(login.knownHostsFile, "utf8").replace(/^\S+/, `[${host}]:${port}`) };
}

test.runIf(labAvailable("the chart's network", "kubelet", "images", "site"))(
  "the chart's defaults put a site's pods on the network, under the restricted standard and across the daemon's replacement",
  async (context) => {
    const [cluster, site, images, image] = await Promise.all([
      Cluster.start("kubelet"),
      startLab("site"),
      startLab("images"),
      podferryImage(),
    ]);
    const name = `chart-${randomBytes(4).toString("hex")}`;
    const [own, remote, near] = [
      [name, "kubelet"],
      [`${name}-pods`, name],
      [`${name}-pods`, "kubelet"],
    ].map((place) => new TestNamespace(cluster, ...place));
    await Promise.all([own.createNamespace(), remote.createNamespace()]);
    await own.kubectl(["label", "namespace", name, "pod-security.kubernetes.io/enforce=restricted"]);
    const [host, login] = [(await startLab("kubelet"))("LAB_HOST_IP"), labLogin(site)];
    const { port, knownHosts } = await relayed(context, host, login);
    await cluster.api("POST", own.path("secrets"), {
      metadata: { name: "site" },
      stringData: { key: readFileSync(login.privateKeyFile, "utf8"), knownHosts },
    });
    const nodeAffinity = {
      required: {
        nodeSelectorTerms: [
          { matchExpressions: [{ key: "kubernetes.io/hostname", operator: "In", values: ["kubelet"] }] },
        ],
      },
    };
    const volume = {
      capacity: { storage: "5Gi" },
      accessModes: ["ReadWriteOnce"],
      local: { path: scratchDir(context) },
      nodeAffinity,
    };
    await cluster.api("POST", "/api/v1/persistentvolumes", { metadata: { name }, spec: volume });
    const ssh = {
      host,
      port,
      user: login.user,
      privateKeyFile: "/etc/podferry/secrets/key",
      knownHostsFile: "/etc/podferry/secrets/knownHosts",
    };
    const config = {
      backend: { type: "slurm", ssh, workDir: `${site("LAB_SSH_WORKDIR")}/${name}` },
      images: publicBusybox(images),
    };
    context.onTestFinished(async () => {
      await remote.deletePods().finally(() => helm(cluster, ["uninstall", name, "--namespace", name, "--wait"]));
      await cluster.kubectl([
        "delete",
        `node/${name}`,
        `ns/${name}`,
        `ns/${name}-pods`,
        `pv/${name}`,
        "--wait=false",
        "--ignore-not-found",
      ]);
    });
    await helm(cluster, ["install", name, CHART, "--namespace", name, "--values", "-"], {
      config,
      existingSecret: "site",
      daemon: { image },
    });
    await own.waitForPod(`${name}-0`, "Ready").catch(async (error) => {
      throw new Error(`${await own.kubectl(["logs", `${name}-0`])}${error.message}`);
    });

    await near.createPod("near", { containers: [shell("app", "sleep 600")] });
    await remote.createPod(
      "web",
      { containers: [shell("app", "exec nc -ll -p 80 -e echo hello")] },
      { labels: { app: "web" } },
    );
    await cluster.api("POST", remote.path("services"), {
      metadata: { name: "web" },
      spec: { selector: { app: "web" }, ports: [{ port: 80 }] },
    });
    const answers = () =>
      eventually(async () =>
        expect(await near.kubectl(["exec", "near", "--", "nc", "-w", "5", "web", "80"])).toBe("hello\n"),
      );
    const { podIP } = (await remote.waitForPod("web", "Ready")).status;
    await answers();
    const { stdout } = await own.tryKubectl([
      "exec",
      `${name}-0`,
      "--",
      "node",
      "/opt/podferry/apps/cli/dist/main.js",
      "doctor",
      "--config",
      "/etc/podferry/config/podferry.yaml",
    ]);
    expect(stdout).toMatch(/^ok +out to the cluster.*\nok +in from the cluster/m);
    await own.kubectl(["delete", "pod", `${name}-0`]);
    await answers();
    expect((await remote.getPod("web")).status.podIP).toBe(podIP);
  },
);
