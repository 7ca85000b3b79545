import { eventually, shell } from "@podferry/testkit";
import { prepareNetworkedNode } from "@podferry/testkit/networked-node";
import { podferryImage } from "@podferry/testkit/podferry-image";
import { PODFERRY_MAIN } from "@podferry/testkit/run-command";
import { tryProgram } from "@podferry/testkit/run-program";
import { TestNamespace } from "@podferry/testkit/test-namespace";
import { afterAll, beforeAll, describe, expect, test } from "vitest";

/** Answers HTTP on port 80 and UDP on 53 with its name and the caller's address. On 7 it echoes. */
const SERVER = `const say = (from) => os.hostname() + " sees " + from + "\\n";
  http.createServer((request, reply) => reply.end(say(request.socket.remoteAddress))).listen(80, "0.0.0.0");
  net.createServer({ allowHalfOpen: true }, (socket) => socket.on("error", () => {}).pipe(socket)).listen(7);
  const udp = dgram.createSocket("udp4").on("message", (_, from) => udp.send(say(from.address), from.port, from.address));
  udp.bind(53);
  process.on("SIGTERM", process.exit);`;
const ASK_UDP = `const udp = dgram.createSocket("udp4").on("message", (data) => { process.stdout.write(data); process.exit(); });
  setInterval(() => udp.send("?", 53, process.argv[1]), 200); setTimeout(process.exit, 5000);`;
const PORTS = [
  { name: "http", port: 8080, targetPort: 80 },
  { name: "udp", port: 53, protocol: "UDP" },
];

export async function openNetworkRig(options) {
  const node = await prepareNetworkedNode(options);
  await node.start();
  const kubelet = new TestNamespace(node.cluster, node.namespace, "kubelet");
  const image = await podferryImage();
  const apply = (kind, name, spec, apiVersion = "v1") =>
    node.kubectl(["apply", "-f", "-"], { input: JSON.stringify({ apiVersion, kind, metadata: { name }, spec }) });
  const sh = (pod, script) => node.tryKubectl(["exec", pod, "--", "timeout", "60", "sh", "-c", script]);
  return {
    node,
    kubelet,
    apply,
    sh,
    get: async (pod, url) => (await sh(pod, `timeout 20 wget -qO- ${url}`)).stdout,
    askUdp: async (pod, host) => (await node.tryKubectl(["exec", pod, "--", "node", "-e", ASK_UDP, host])).stdout,
    gateways: () => node.listPods("podferry.io/gateway-of"),
    /** With a Service of its name. Returns its address. */
    async serve(where, name, spec = {}) {
      const app = { name: "app", image, command: ["node", "-e", SERVER], securityContext: { runAsUser: 0 } };
      const containers = [{ ...app, readinessProbe: { tcpSocket: { port: 80 }, periodSeconds: 1 } }];
      await apply("Service", name, { selector: { app: name }, ports: PORTS });
      await where.createPod(name, { containers, ...spec }, { labels: { app: name } });
      return (await where.waitForPod(name, "Ready")).status.podIP;
    },
  };
}

/** `optionsOf` gives those of the node. */
export function describeClusterNetwork(title, optionsOf, more = () => {}) {
  describe(`the cluster's network on ${title}`, () => {
    let rig;
    const ips = {};
    beforeAll(async () => {
      rig = await openNetworkRig(await optionsOf());
      const { node, kubelet, serve } = rig;
      await rig.apply("Service", "crew", { clusterIP: "None", selector: { app: "two" } });
      const named = { hostname: "second", subdomain: "crew" };
      [ips.near, ips.one, ips.two] = await Promise.all([
        serve(kubelet, "near"),
        serve(node, "one"),
        serve(node, "two", named),
      ]);
    });
    afterAll(() => rig?.node.cleanUp());
    const answers = (ask, wanted) => eventually(async () => expect(await ask()).toContain(wanted), 60_000);

    test.concurrent("a cluster pod reaches remote pods through Services and at any port, as itself", async () => {
      await answers(() => rig.get("near", "one:8080"), `one sees ${ips.near}`);
      await answers(() => rig.get("near", "two:8080"), `second sees ${ips.near}`);
      await answers(() => rig.get("near", "second.crew"), "second sees");
      await answers(() => rig.askUdp("near", "one"), `one sees ${ips.near}`);
      expect((await rig.sh("near", `head -c 9000000 /dev/zero | nc ${ips.one} 7 | wc -c`)).stdout).toBe("9000000\n");
      expect((await rig.sh("near", `nc ${ips.one} 81`)).stderr).toContain("refused");
    });

    test.concurrent("a remote pod reaches Services and pods, as itself, and a closed port is closed", async () => {
      for (const url of ["near:8080", `near.${rig.node.namespace}.svc:8080`, ips.near])
        await answers(() => rig.get("one", url), `near sees ${ips.one}`);
      await answers(() => rig.askUdp("one", "near"), `near sees ${ips.one}`);
      expect((await rig.sh("one", `head -c 9000000 /dev/zero | nc ${ips.near} 7 | wc -c`)).stdout).toBe("9000000\n");
      for (const closed of [`${ips.near} 81`, "near 81", `${ips.two} 81`])
        expect((await rig.sh("one", `nc ${closed}`)).stderr, closed).toContain("refused");
    });

    test.concurrent("remote pods reach each other, and themselves", async () => {
      for (const url of ["two:8080", "second.crew", ips.two])
        await answers(() => rig.get("one", url), `second sees ${ips.one}`);
      await answers(() => rig.askUdp("one", "two"), `second sees ${ips.one}`);
      await answers(() => rig.get("one", `one.${rig.node.namespace}:8080`), "one sees");
      await answers(() => rig.askUdp("one", `one.${rig.node.namespace}`), "one sees");
    });

    test.concurrent("a remote pod knows its address and names, and has the cluster's resolver", async () => {
      const { namespace } = rig.node;
      const { stdout } = await rig.sh("two", "hostname -i; hostname -f; cat /etc/resolv.conf");
      expect(stdout).toContain(`${ips.two}\nsecond.crew.${namespace}.svc.cluster.local\n`);
      expect(stdout).toContain(`search ${namespace}.svc.cluster.local svc.cluster.local cluster.local`);
      expect(stdout).toContain("nameserver 10.213.2.10\noptions ndots:5\n");
      const overTcp = `const s = net.connect(53, "10.213.2.10"); s.on("data", (d) => { console.log(d.subarray(-4).join(".")); s.destroy(); });
        const q = Buffer.from("\\0\\1\\1\\0\\0\\1\\0\\0\\0\\0\\0\\0\\x0akubernetes\\7default\\3svc\\7cluster\\5local\\0\\0\\1\\0\\1"); s.write(Buffer.from([0, q.length, ...q]));`;
      expect(await rig.node.kubectl(["exec", "two", "--", "node", "-e", overTcp])).toBe("10.213.2.1\n");
    });

    test.concurrent("a remote pod lists pods through kubernetes.default.svc with its own token, from its first instant", async () => {
      const { node } = rig;
      await node.kubectl(["create", "serviceaccount", "lister"]);
      await node.kubectl(["create", "role", "lister", "--verb=list", "--resource=pods"]);
      await node.kubectl([
        "create",
        "rolebinding",
        "lister",
        "--role=lister",
        `--serviceaccount=${node.namespace}:lister`,
      ]);
      const list = `const read = (name) => fs.readFileSync("/var/run/secrets/kubernetes.io/serviceaccount/" + name, "utf8");
        const options = { ca: read("ca.crt"), headers: { authorization: "Bearer " + read("token") } };
        https.get("https://kubernetes.default.svc/api/v1/namespaces/" + read("namespace") + "/pods", options, (reply) => reply.pipe(process.stdout));`;
      const containers = [{ name: "app", image: await podferryImage(), command: ["node", "-e", list] }];
      const { metadata } = await node.createPod("lister", { serviceAccountName: "lister", containers });
      await node.waitForPod("lister", "Succeeded");
      expect(JSON.parse(await node.logs("lister")).items.map((pod) => pod.metadata.name)).toContain("one");
      const isItsOwn = (gateway) => gateway.metadata.annotations?.["podferry.io/pod-uid"] === metadata.uid;
      await eventually(async () => expect((await rig.gateways()).filter(isItsOwn)).toEqual([]));
    });

    test.concurrent("a pod that opts out gets no gateway, and keeps its machine's resolver", async () => {
      const annotations = { "podferry.io/cluster-network": "false" };
      await rig.node.createPod(
        "alone",
        { containers: [shell("app", "! grep 10.213.2.10 /etc/resolv.conf")] },
        { annotations },
      );
      expect((await rig.node.waitForPod("alone", "Succeeded")).status.podIP).not.toMatch(/^10\.213\./);
    });

    test("NetworkPolicies hold for remote pods, in each direction", async () => {
      const policy = (name, app, rules) =>
        rig.apply(
          "NetworkPolicy",
          name,
          {
            podSelector: { matchLabels: { app } },
            policyTypes: Object.keys(rules).map((key) => (key === "egress" ? "Egress" : "Ingress")),
            ...rules,
          },
          "networking.k8s.io/v1",
        );
      const peer = (app) => [{ podSelector: { matchLabels: { app } } }];
      const pairs = [
        ["one", "near"],
        ["one", "two"],
        ["two", "near"],
        ["two", "one"],
        ["near", "one"],
        ["near", "two"],
      ];
      const open = async () => {
        const reached = await Promise.all(pairs.map(([from, to]) => rig.get(from, ips[to])));
        return pairs.filter((_, index) => reached[index]).map((pair) => pair.join(">"));
      };
      await policy("out", "one", { egress: [{ to: peer("two"), ports: [{ port: 80 }] }] });
      await policy("in", "one", { ingress: [{ from: peer("two") }] });
      await policy("near", "near", { ingress: [{ from: peer("one") }] });
      await eventually(async () => expect(await open()).toEqual(["one>two", "two>one", "near>two"]));
      expect((await rig.sh("one", `nc ${ips.two} 7`)).stderr).toContain("refused");
      expect((await rig.sh("one", "timeout 3 nslookup -type=a kubernetes.default.svc.cluster.local")).code).not.toBe(0);
      await rig.node.kubectl(["delete", "networkpolicy", "--all"]);
      await eventually(async () => expect(await open()).toHaveLength(6));
    });

    more(() => ({ rig, ips, answers }));

    test("a restart of podferry resets connections, and the pods keep their addresses", async () => {
      const held = rig.sh(
        "near",
        `node -e 'const s = net.connect(7, "${ips.one}").on("error", (e) => console.log(e.code)); s.once("data", () => fs.writeFileSync("/tmp/held", "")).write("x")'`,
      );
      await answers(async () => (await rig.sh("near", "ls /tmp")).stdout, "held");
      await rig.node.restart();
      expect((await held).stdout).toBe("ECONNRESET\n");
      await answers(() => rig.get("near", ips.one), "one sees");
      await answers(() => rig.get("two", "near:8080"), `near sees ${ips.two}`);
      expect((await rig.node.getPod("one")).status.containerStatuses[0].restartCount).toBe(0);
    });

    test("a pod whose gateway is lost gets another, and its Service follows", async () => {
      const gateway = (await rig.gateways()).find(({ status }) => status.podIP === ips.one);
      await rig.node.kubectl(["delete", "pod", gateway.metadata.name, "--wait=false"]);
      const { status } = await rig.node.waitForPod("one", (pod) => pod.status.podIP !== ips.one);
      await answers(() => rig.get("near", "one:8080"), "one sees");
      await answers(() => rig.get("one", ips.near), `near sees ${status.podIP}`);
    });

    test("doctor tries each direction beside the daemon, and leaves no gateway", async () => {
      const { stdout } = await tryProgram(process.execPath, [PODFERRY_MAIN, "doctor", "--config", rig.node.configFile]);
      for (const name of [
        "cluster permissions",
        "network gateway",
        "network link",
        "cluster DNS",
        "out to the cluster",
        "in from the cluster",
      ])
        expect(stdout).toMatch(new RegExp(`^ok +${name}:`, "m"));
      const groups = async () =>
        (await rig.gateways()).map(({ metadata }) => metadata.labels["podferry.io/gateway-of"]);
      await eventually(async () => expect(new Set(await groups())).toEqual(new Set([rig.node.nodeName])));
    });
  });
}
