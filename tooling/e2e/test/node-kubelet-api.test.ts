import { X509Certificate } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { request } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { labAvailable } from "@podferry/lab";
import { shell, waitUntil } from "@podferry/testkit";
import { RunningCommand } from "@podferry/testkit/run-command";
import { runProgram } from "@podferry/testkit/run-program";
import { startNode, TestNode } from "@podferry/testkit/test-node";
import { afterAll, beforeAll, describe, expect, test } from "vitest";

function call(node, path, options = {}) {
  return new Promise((resolve, reject) => {
    const target = { host: "127.0.0.1", port: node.port, path, rejectUnauthorized: false, agent: false };
    request({ ...target, ...options }, async (response) => {
      const certificate = response.socket.getPeerX509Certificate();
      resolve({ status: response.statusCode, certificate, body: await text(response) });
    })
      .on("error", reject)
      .end();
  });
}

async function selfSigned(dir, name, subject) {
  const [certFile, keyFile] = [join(dir, `${name}.crt`), join(dir, `${name}.key`)];
  const args = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1".split(" ");
  await runProgram("openssl", [...args, "-subj", subject, "-keyout", keyFile, "-out", certFile]);
  return { cert: await readFile(certFile), key: await readFile(keyFile) };
}

describe.runIf(labAvailable("the kubelet API", "cluster")).concurrent("the kubelet API", () => {
  let node;
  let admin;
  beforeAll(async () => {
    node = await TestNode.prepare({ config: { node: { tls: { certFile: "node.crt", keyFile: "node.key" } } } });
    await selfSigned(node.dir, "node", "/CN=first");
    await node.start();
    admin = node.cluster.tls;
    const script = "i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done; echo up; sleep 600";
    await node.createPod("busy", { containers: [shell("app", script)] });
    await waitUntil("the pod", async () => (await node.logs("busy")) === "up\n");
  });
  afterAll(() => node?.cleanUp());

  async function bearer(account, rule) {
    const { cluster } = node;
    await cluster.api("POST", node.path("serviceaccounts"), { metadata: { name: account } });
    const name = `${node.nodeName}-${account}`;
    const owner = (await cluster.api("GET", `/api/v1/namespaces/${node.namespace}`)).metadata;
    const metadata = {
      name,
      ownerReferences: [{ apiVersion: "v1", kind: "Namespace", name: owner.name, uid: owner.uid }],
    };
    const rbac = "/apis/rbac.authorization.k8s.io/v1";
    await cluster.api("POST", `${rbac}/clusterroles`, {
      metadata,
      rules: [{ apiGroups: [""], resourceNames: [node.nodeName], ...rule }],
    });
    const subjects = [{ kind: "ServiceAccount", name: account, namespace: node.namespace }];
    await cluster.api("POST", `${rbac}/clusterrolebindings`, {
      metadata,
      subjects,
      roleRef: { kind: "ClusterRole", name },
    });
    const { status } = await cluster.api("POST", node.path(`serviceaccounts/${account}/token`), { spec: {} });
    return { authorization: `Bearer ${status.token}` };
  }

  test("no credentials, a bad token and a stranger's certificate get 401", async () => {
    const stranger = await selfSigned(node.dir, "stranger", "/O=system:masters/CN=admin");
    const upgrade = { headers: { connection: "Upgrade", upgrade: "SPDY/3.1" } };
    for (const options of [{}, { headers: { authorization: "Bearer nonsense" } }, stranger, upgrade]) {
      expect((await call(node, "/pods", options)).status).toBe(401);
    }
  });

  test("a token gets only what its role allows", async () => {
    const headers = await bearer("scraper", { resources: ["nodes/metrics"], verbs: ["get"] });
    await waitUntil("the role", async () => (await call(node, "/metrics/resource", { headers })).status === 200);
    for (const path of ["/pods", "/stats/summary", `/containerLogs/${node.namespace}/busy/app`]) {
      expect((await call(node, path, { headers })).status).toBe(403);
    }
  });

  test("leave to read is not leave to exec, even by GET", async () => {
    const headers = await bearer("reader", { resources: ["nodes/proxy"], verbs: ["get"] });
    await waitUntil(
      "the role",
      async () => (await call(node, `/containerLogs/${node.namespace}/busy/app`, { headers })).body === "up\n",
    );
    const upgrade = { ...headers, connection: "Upgrade", upgrade: "websocket" };
    const answer = await call(node, `/exec/${node.namespace}/busy/app?command=true&output=1`, { headers: upgrade });
    expect(answer).toMatchObject({ status: 403, body: expect.stringContaining("verb=create") });
  });

  test("kubectl exec reaches the container", async () => {
    expect(
      await node.tryKubectl(["exec", "-i", "busy", "--", "sh", "-c", "cat; exit 4"], { input: "hi" }),
    ).toMatchObject({ code: 4, stdout: "hi" });
  });

  test.each([
    ["/nowhere", 404],
    ["/containerLogs/NS/absent/app", 404],
    ["/containerLogs/NS/busy/absent", 400],
    ["/containerLogs/NS/busy/app?tailLines=-1", 400],
    ["/exec/NS/busy/app", 400],
    ["/healthz", 200],
  ])("%s gives %i", async (path, status) => {
    expect((await call(node, path.replace("NS", node.namespace), admin)).status).toBe(status);
  });

  test("pods, usage and podferry's own metrics", async () => {
    const get = async (path) => (await call(node, path, admin)).body;
    expect(JSON.parse(await get("/pods")).items.map((pod) => pod.metadata.name)).toContain("busy");
    const summary = JSON.parse(await get("/stats/summary"));
    const [container] = summary.pods.find(({ podRef }) => podRef.name === "busy").containers;
    expect(container.cpu.usageCoreNanoSeconds).toBeGreaterThan(1e7);
    expect(container.memory.workingSetBytes).toBeGreaterThan(10_000);
    expect(summary.node.memory.workingSetBytes).toBeGreaterThanOrEqual(container.memory.workingSetBytes);
    expect(await get("/metrics/resource")).toMatch(
      new RegExp(
        `^container_cpu_usage_seconds_total{container="app",namespace="${node.namespace}",pod="busy"} \\d+\\.\\d+ \\d{13}$`,
        "m",
      ),
    );
    expect(await get("/metrics")).toContain('podferry_pods{phase="Running"} 1');
    for (const line of node.output.trim().split("\n")) expect(JSON.parse(line)).toHaveProperty("msg");
  });

  test("changed certificate files are served without a restart, and broken ones are not", async () => {
    const subject = async () => (await call(node, "/healthz", admin)).certificate.subject;
    await writeFile(join(node.dir, "node.crt"), "half written");
    await waitUntil("a complaint", () => node.output.includes("keeping the old certificate"));
    expect(await subject()).toBe("CN=first");
    await selfSigned(node.dir, "node", "/CN=second");
    await waitUntil("the new certificate", async () => (await subject()) === "CN=second");
    expect((await call(node, "/healthz", admin)).status).toBe(200);
  });

  test("a certificate comes by CSR, survives a restart, and is renewed live", async () => {
    const signed = await startNode({ config: { node: { tls: { csr: {} } } } });
    const requests = () => [...signed.output.matchAll(/"csr":"([^"]+)"/g)].map(([, name]) => name);
    const verified = () => call(signed, "/healthz", { ...admin, rejectUnauthorized: true });
    try {
      await signed.kubectl(["certificate", "approve", await waitUntil("a request", () => requests()[0])]);
      const first = (await waitUntil("a certificate from the cluster's CA", verified)).certificate;
      const file = join(signed.stateDir, "node", "serving.pem");
      await waitUntil("it to be stored", () => readFile(file));
      await signed.restart("SIGTERM");
      expect((await verified()).certificate.serialNumber).toBe(first.serialNumber);
      expect(requests()).toHaveLength(1);

      // The cluster signs nothing shorter than ten minutes, so the stored certificate is swapped for one that is due.
      await signed.kill();
      const date = (days) => `${new Date(Date.now() + days * 864e5).toISOString().replace(/\D/g, "").slice(0, 14)}Z`;
      const script = `cd "$0"; : >index; printf '%s\\n' '[ca]' default_ca=c '[c]' database=index serial=serial new_certs_dir=. default_md=sha256 policy=p copy_extensions=copy '[p]' commonName=supplied >ca.cnf
        openssl req -new -key "$1" -subj /CN=due -addext subjectAltName=IP:127.0.0.1 -out due.csr
        openssl ca -batch -notext -rand_serial -config ca.cnf -selfsign -keyfile "$1" -in due.csr -startdate $2 -enddate $3; openssl pkey -in "$1"`;
      const due = await runProgram("sh", ["-ec", script, signed.dir, file, date(-9), date(1)]);
      await writeFile(file, due);
      await signed.start();
      expect((await call(signed, "/healthz")).certificate.serialNumber).toBe(new X509Certificate(due).serialNumber);
      await signed.kubectl(["certificate", "approve", await waitUntil("a second request", () => requests()[1])]);
      expect((await waitUntil("the renewed certificate", verified)).certificate.serialNumber).not.toBe(
        first.serialNumber,
      );
    } finally {
      await signed.tryKubectl(["delete", "csr", ...requests()]);
      await signed.cleanUp();
    }
  });

  test.each([
    [{ kubeconfig: "absent" }, "cannot use the kubeconfig"],
    [{ listen: "10250" }, "node.listen"],
    [{ name: "not-granted" }, "cannot take the Node's Lease"],
  ])("the node section %j stops the daemon with a clear error", async (section, message) => {
    const file = join(node.dir, `${Object.keys(section)}.json`);
    await node.writeConfig({ stateDir: `${file}.state`, node: section }, file);
    const daemon = new RunningCommand(["node", "--config", file]);
    expect((await daemon.ended).exitCode).toBe(2);
    expect(daemon.output).toContain(message);
    expect(daemon.output).not.toMatch(/^\s+at /m);
  });
});
