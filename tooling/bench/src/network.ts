// Traffic to and between pods at the lab's site, and what a network adds to a pod's start. Arguments choose among the cases.

import { spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { labLogin, startLab } from "@podferry/lab";
import { waitUntil } from "@podferry/testkit";
import { freePort } from "@podferry/testkit/listening";
import { prepareNetworkedNode } from "@podferry/testkit/networked-node";
import { podferryImage } from "@podferry/testkit/podferry-image";
import { TestNamespace } from "@podferry/testkit/test-namespace";
import type { TestNode, TestNodeOptions } from "@podferry/testkit/test-node";
import { compare, type Side } from "./measure.ts";
import { timePods } from "./time-cluster-pods.ts";

const [SINK, ECHO] = [15_001, 15_002];
const SERVER = `net.createServer({ allowHalfOpen: true }, (s) => s.on("error", () => {}).on("end", () => s.end()).resume()).listen(${SINK});
  net.createServer({ noDelay: true }, (s) => s.on("error", () => {}).pipe(s)).listen(${ECHO});
  process.on("SIGTERM", process.exit);`;
/** Each prints milliseconds, from when its connection is open: for each GiB, and for a thousand round trips. */
const BULK = `const block = Buffer.alloc(1 << 20); let left = 512, began;
  const s = net.connect(+process.argv[2], process.argv[1], () => { began = performance.now(); more(); });
  const more = () => { while (left-- > 0) if (!s.write(block)) return s.once("drain", more); s.end(); };
  s.on("end", () => console.log((performance.now() - began) * 2)).resume();`;
const ROUND_TRIPS = `let done = 0, began;
  const s = net.connect({ port: +process.argv[2], host: process.argv[1], noDelay: true }, () => s.write("x"));
  s.on("data", () => { if (++done === 1000) began = performance.now(); if (done < 3000) return s.write("x"); console.log((performance.now() - began) / 2); s.destroy(); });`;

const isChosen = (name: string): boolean => process.argv.length <= 2 || process.argv.includes(name);
const security = { allowHostNamespaces: true };

async function withNode(options: TestNodeOptions, work: (node: TestNode) => Promise<void>): Promise<void> {
  const node = await prepareNetworkedNode(options);
  await node
    .start()
    .then(() => work(node))
    .finally(() => node.cleanUp());
}

/** What a gateway does not share with the others, as the kubelet's processes show it. */
function printGatewayMemory(name: string): void {
  for (const pid of readdirSync("/proc").filter((each) => /^\d+$/.test(each))) {
    if (!existsSync(`/proc/${pid}`) || !readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(`\0${name}\0`)) continue;
    console.log(
      `  a gateway's own memory: ${/^RssAnon:\s*(.*)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]}`,
    );
  }
}

async function measureTraffic(node: TestNode): Promise<void> {
  const containers = [{ name: "app", image: await podferryImage(), command: ["node", "-e", SERVER] }];
  const start = async (where: TestNamespace, name: string, preset?: string, hostNetwork = false): Promise<string> => {
    await where.createPod(
      name,
      { containers, hostNetwork },
      { annotations: preset ? { "batch.podferry.io/preset": preset } : {} },
    );
    return (await where.waitForPod(name, "Ready")).status?.podIP ?? "";
  };
  const kubelet = new TestNamespace(node.cluster, node.namespace, "kubelet");
  const [, remote] = await Promise.all([
    start(kubelet, "near"),
    start(node, "c1", "c1"),
    start(node, "c2", "c2"),
    start(node, "host-c1", "c1", true),
    start(node, "host-c2", "c2", true),
  ]);
  const { host, port, user, privateKeyFile, knownHostsFile } = labLogin(await startLab("site"));
  const [near, sink, echo] = [(await startLab("kubelet"))("LAB_HOST_IP"), await freePort(), await freePort()];
  const forwards = ["-L", `${near}:${sink}:c1:${SINK}`, "-L", `${near}:${echo}:c1:${ECHO}`];
  const ssh = spawn(
    "ssh",
    [
      "-F",
      "none",
      "-N",
      "-p",
      `${port}`,
      "-i",
      privateKeyFile,
      "-o",
      `UserKnownHostsFile=${knownHostsFile}`,
      ...forwards,
      `${user}@${host}`,
    ],
    { stdio: "inherit" },
  );
  const side = (name: string, from: string, program: string, address: string, to: number): Side => ({
    name,
    run: async () => Number(await node.kubectl(["exec", from, "--", "node", "-e", program, address, `${to}`])),
  });
  try {
    await sleep(3000);
    const gateway = (await node.listPods("podferry.io/gateway-of")).find(({ status }) => status?.podIP === remote);
    printGatewayMemory(gateway?.metadata.name ?? "");
    await compare({
      work: "Bulk TCP, cluster pod to remote pod",
      unit: "ms/GiB",
      ours: side("podferry", "near", BULK, remote, SINK),
      beside: side("ssh -L", "near", BULK, near, sink),
      target: 1.428,
      rounds: 5,
    });
    printGatewayMemory(gateway?.metadata.name ?? "");
    await compare({
      work: "Request and reply",
      unit: "µs",
      ours: side("podferry", "near", ROUND_TRIPS, remote, ECHO),
      beside: side("ssh -L", "near", ROUND_TRIPS, near, echo),
      target: 2.5,
      rounds: 5,
    });
    await compare({
      work: "Bulk TCP between two pods of a site",
      unit: "ms/GiB",
      ours: side("podferry", "c2", BULK, remote, SINK),
      beside: side("plain TCP", "host-c2", BULK, "c1", SINK),
      target: 2,
      rounds: 5,
    });
  } finally {
    ssh.kill();
  }
}

/** The pods are in a namespace of their own, so that removing them leaves the gateways. */
async function measureStart(name: string, node: TestNode): Promise<void> {
  const space = new TestNamespace(node.cluster, `${node.namespace}-pods`, node.nodeName);
  await space.createNamespace();
  const time = (hostNetwork: boolean) => async (): Promise<number> => {
    const areSparesUp = async (): Promise<boolean> => {
      const gateways = await node.listPods();
      return (
        gateways.length === 2 &&
        gateways.every(({ metadata, status }) => status?.phase === "Running" && !metadata.annotations)
      );
    };
    await waitUntil("the spare gateways", areSparesUp);
    await sleep(1000);
    return timePods(space, 1, { hostNetwork });
  };
  const work = `Two init and three app containers on ${name}, API create to final status`;
  await compare({
    work,
    ours: { name: "its own network", run: time(false) },
    beside: { name: "hostNetwork", run: time(true) },
    target: 50,
    byDifference: true,
    rounds: 9,
  });
  await node.cluster.api("DELETE", `/api/v1/namespaces/${space.namespace}`);
}

async function slurm(): Promise<TestNodeOptions> {
  const lab = await startLab("site");
  const presets = { c1: { directives: ["--nodelist=c1"] }, c2: { directives: ["--nodelist=c2"] } };
  return {
    config: {
      security,
      backend: { type: "slurm", ssh: labLogin(lab), workDir: `${lab("LAB_SSH_WORKDIR")}/bench`, presets },
    },
  };
}

if (isChosen("traffic")) await withNode(await slurm(), measureTraffic);
if (isChosen("local"))
  await withNode({ uid: 65_534, config: { security } }, (node) => measureStart("the local backend", node));
if (isChosen("slurm")) await withNode(await slurm(), (node) => measureStart("Slurm", node));
if (isChosen("docker")) {
  const backend = { type: "docker", host: (await startLab("docker"))("DOCKER_HOST") };
  await withNode({ config: { security, backend } }, (node) => measureStart("Docker", node));
}
