import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { labAvailable, labLogin, runLab, startLab } from "@podferry/lab";
import { eventually, shell } from "@podferry/testkit";
import { FaultyLink } from "@podferry/testkit/faulty-link";
import { afterAll, describe, expect, test } from "vitest";
import { describeClusterNetwork } from "../test/support/cluster-network.ts";
import { expectTwoPodsToMeet } from "../test/support/two-pods.ts";

const PRESETS = {
  c1: { directives: ["--nodelist=c1"] },
  c2: { directives: ["--nodelist=c2"] },
  later: { directives: ["--begin=now+1hour"] },
};
const preset = (name) => ({ "batch.podferry.io/preset": name });

describe.runIf(labAvailable("the network at a site", "kubelet", "images", "site"))("a site of several hosts", () => {
  const dir = mkdtempSync(`${tmpdir()}/podferry-network-`);
  let link;
  let backend;
  afterAll(() => {
    link?.close();
    rmSync(dir, { recursive: true });
  });

  async function options() {
    const lab = await startLab("site");
    const faulty = await FaultyLink.toSshd(labLogin(lab), `${dir}/known_hosts`);
    link = faulty.link;
    backend = {
      type: "slurm",
      ssh: faulty.ssh,
      workDir: `${lab("LAB_SSH_WORKDIR")}/network`,
      queryIntervalSeconds: 2,
      presets: PRESETS,
    };
    return { config: { backend, security: { trustPods: false } } };
  }

  describeClusterNetwork("Slurm", options, (given) => {
    test("nginx answers on port 80 through a Service, twice on one compute node", async () => {
      const { rig, answers } = given();
      const image = `${(await startLab("images"))("LAB_REGISTRY")}/lab/nginx:1`;
      for (const name of ["red", "blue"]) {
        const command = [
          "sh",
          "-c",
          `echo ${name} >/var/www/html/index.html; exec entrypoint.sh nginx -g "daemon off;"`,
        ];
        const containers = [
          { name: "nginx", image, command, env: [{ name: "NGINX_PORT", value: "80" }], ports: [{ containerPort: 80 }] },
        ];
        await rig.apply("Service", name, { selector: { app: name }, ports: [{ port: 80 }] });
        await rig.node.createPod(name, { containers }, { labels: { app: name }, annotations: preset("c1") });
      }
      for (const name of ["red", "blue"]) {
        await rig.node.waitForPod(name, "Ready");
        await answers(() => rig.get("near", name), `${name}\n`);
      }
      const stranger = await runLab("site", "on", "c1", "sh", "-c", "curl -sm 2 127.0.0.1:80 || echo nothing");
      expect(stranger).toBe("nothing\n");
    });

    test("examples/dask.yaml computes with workers that are batch jobs", async () => {
      const { node } = given().rig;
      const input = readFileSync(new URL("../../../examples/dask.yaml", import.meta.url), "utf8")
        .replace(/ghcr.io\/dask\S+/g, `${(await startLab("images"))("LAB_REGISTRY")}/lab/dask:1`)
        .replace("hostname: virtual-node", `hostname: ${node.nodeName}`);
      await node.kubectl(["apply", "-f", "-"], { input });
      await node.kubectl(["wait", "job/dask-sum", "--for=condition=Complete", "--timeout=300s"]);
      expect(await node.kubectl(["logs", "job/dask-sum"])).toContain(/^#\s+(2 workers.*)/m.exec(input)[1]);
      const placed = async (app) => (await node.listPods(`app=${app}`)).map(({ spec }) => spec.nodeName);
      expect([await placed("dask-scheduler"), await placed("dask-worker")]).toEqual([
        ["kubelet"],
        [node.nodeName, node.nodeName],
      ]);
      await node.kubectl(["delete", "-f", "-", "--wait=false"], { input });
    });

    test("pods on two compute nodes talk past SSH, also while it is cut", async () => {
      const { rig, ips, answers } = given();
      const echo = [shell("app", "exec nc -ll -p 7 -e cat")];
      await Promise.all(
        ["c1", "c2"].map((name) => rig.node.createPod(name, { containers: echo }, { annotations: preset(name) })),
      );
      const [, { status }] = await Promise.all(["c1", "c2"].map((name) => rig.node.waitForPod(name, "Ready")));
      let sshBytes = 0;
      link.onData = ({ length }) => (sshBytes += length);
      expect((await rig.sh("c1", `head -c 50000000 /dev/zero | nc ${status.podIP} 7 | wc -c`)).stdout).toBe(
        "50000000\n",
      );
      expect(sshBytes).toBeLessThan(1_000_000);

      const loop = `while sleep 0.2; do [ "$(echo up | nc ${status.podIP} 7)" = up ] && echo ok || echo lost; done`;
      await rig.node.createPod("caller", { containers: [shell("app", loop)] }, { annotations: preset("c1") });
      await answers(() => rig.node.logs("caller"), "ok\n");
      const before = await rig.node.logs("caller");
      await link.whileDown(async () => {
        await eventually(async () =>
          expect((await rig.sh("near", `nc ${ips.one} 7 </dev/null`)).stderr).toContain("refused"),
        );
        await rig.sh("near", "sleep 3");
      });
      await answers(() => rig.get("near", ips.one), "one sees");
      const since = (await eventually(() => rig.node.logs("caller"))).slice(before.length);
      expect(since).toMatch(/^(ok\n){10,}$/);
    });

    test("a stranger on a compute node gets nothing from a router's port", async () => {
      const { rig } = given();
      const { metadata } = await rig.node.getPod("c1");
      const report = await runLab(
        "site",
        "run",
        "sh",
        "-c",
        `cat ${backend.workDir}/jobs/*/${metadata.uid}/out/report.json`,
      );
      const { host, port } = JSON.parse(report).router;
      const send = (greeting) =>
        runLab(
          "site",
          "on",
          "login",
          "sh",
          "-c",
          `printf '%s\\nhello\\n' "$0" | socat -t 2 - TCP:${host}:${port} 2>/dev/null; :`,
          greeting,
        );
      expect(await send(`${metadata.uid}:10.0.0.1:7:TCP:${"0".repeat(32)}`)).toBe("");
      expect(await send(`${metadata.uid}:link`)).not.toContain("hello");
    });

    test("queued pods hold no more gateways than there are spares", async () => {
      const { node, gateways } = given().rig;
      const names = Array.from({ length: 12 }, (_, index) => `queued-${index}`);
      for (const name of names)
        await node.createPod(name, { containers: [shell("app", "true")] }, { annotations: preset("later") });
      for (const name of names) await node.waitForPod(name, ({ status }) => /BeginTime/.test(status.message));
      const held = (await gateways()).filter(({ metadata }) =>
        metadata.annotations?.["podferry.io/pod"]?.includes("/queued-"),
      );
      expect(held.length).toBeLessThanOrEqual(2);
      // Those have taken all that come at once, so this one gets its address when its job has started.
      await node.createPod("late", {
        containers: [shell("app", "hostname -i; until wget -qO- near:8080; do sleep 1; done")],
      });
      const { status } = await node.waitForPod("late", "Succeeded");
      expect(await node.logs("late")).toBe(`${status.podIP}\nnear sees ${status.podIP}\n`);
    });
  });

  test("examples/two-pods.yaml", (context) => expectTwoPodsToMeet(context, backend));
});
