import { randomBytes } from "node:crypto";
import { chmod, chown, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { request } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { publicBusybox, startLab } from "@podferry/lab";
import { grantChartRoles } from "./chart.ts";
import { Cluster, unlessAbsent } from "./cluster.ts";
import { RunningCommand } from "./run-command.ts";
import { TestNamespace } from "./test-namespace.ts";

export interface TestNodeOptions {
  /** Sections of the config file. `stateDir`, `security.trustPods` and the `node` section's essentials are filled in. */
  readonly config?: { readonly node?: object; readonly security?: object; readonly [section: string]: unknown };
  /** Default: the lab's shared cluster. */
  readonly cluster?: Cluster;
  /** Where the daemon finds the API server, if through a proxy. */
  readonly server?: string;
  /** Further values for the chart that grants the daemon's access. */
  readonly chartValues?: object;
  readonly env?: Readonly<Record<string, string>>;
  /** The account that runs the daemon. */
  readonly uid?: number;
}

/** With no backend named, pods run from the lab's images. Only root can start that, so others get the host's programs. */
async function labImages(): Promise<object> {
  if (process.getuid?.() !== 0) return { backend: { launcher: "bubblewrap" } };
  return { images: publicBusybox(await startLab("images")) };
}

/** `podferry node` with only the Helm chart's access. Its Node and its namespace have one name, unique to it. */
export class TestNode extends TestNamespace {
  readonly configFile: string;
  readonly stateDir: string;
  /** The kubelet API's, which changes at each start. */
  port = 0;
  private readonly runs: RunningCommand[] = [];
  private grants: readonly string[] = [];

  private constructor(
    cluster: Cluster,
    name: string,
    /** Holds the config, and is removed at the end. */
    readonly dir: string,
    private readonly options: TestNodeOptions,
  ) {
    super(cluster, name, name);
    this.configFile = join(dir, "podferry.json");
    this.stateDir = join(dir, "state");
  }

  /** Makes the namespace, roles and config, but does not start the daemon. */
  static async prepare(options: TestNodeOptions = {}): Promise<TestNode> {
    const cluster = options.cluster ?? (await Cluster.start());
    const name = `e2e-${randomBytes(4).toString("hex")}`;
    const node = new TestNode(cluster, name, await mkdtemp(join(tmpdir(), `${name}-`)), options);
    await chmod(node.dir, 0o711);
    await node.createNamespace();
    node.grants = await grantChartRoles(cluster, name, {
      config: { node: options.config?.node ?? {} },
      ...options.chartValues,
    });
    await Promise.all([node.writeKubeconfig(), node.writeConfig(options.config)]);
    if (options.uid !== undefined)
      for (const path of [node.dir, join(node.dir, "kubeconfig")]) await chown(path, options.uid, options.uid);
    return node;
  }

  get daemon(): RunningCommand {
    const latest = this.runs.at(-1);
    if (latest === undefined) throw new Error("the node has not been started");
    return latest;
  }

  /** What all runs of the daemon have logged. */
  get output(): string {
    return this.runs.map(({ output }) => output).join("");
  }

  /** Takes effect at the next start. */
  async writeConfig(sections: TestNodeOptions["config"] = {}, file = this.configFile): Promise<void> {
    const node = { name: this.nodeName, kubeconfig: "kubeconfig", listen: "127.0.0.1:0", ...sections.node };
    const security = { trustPods: true, ...sections.security };
    await writeFile(
      file,
      JSON.stringify({
        stateDir: this.stateDir,
        ...(!sections.backend && (await labImages())),
        ...sections,
        security,
        node,
      }),
    );
  }

  async start(): Promise<void> {
    const { env, uid } = this.options;
    this.runs.push(new RunningCommand(["node", "--config", this.configFile], { env, uid }));
    this.port = JSON.parse(await this.daemon.untilPrinted(/^.*"the node is ready".*\n/m)).port;
  }

  metrics(): Promise<string> {
    const options = {
      host: "127.0.0.1",
      port: this.port,
      path: "/metrics",
      ...this.cluster.tls,
      rejectUnauthorized: false,
    };
    return new Promise((resolve, reject) => {
      request(options, (response) => resolve(text(response)))
        .on("error", reject)
        .end();
    });
  }

  async kill(signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
    await this.daemon.stop(signal);
  }

  async restart(signal?: NodeJS.Signals): Promise<void> {
    await this.kill(signal);
    await this.start();
  }

  /** Has the daemon stop the namespace's pods, then removes it and all that was made for it. */
  async cleanUp(): Promise<void> {
    const remove = (path: string): Promise<unknown> => this.cluster.api("DELETE", path).catch(unlessAbsent);
    try {
      if ((await this.listPods()).length > 0) {
        if (!this.runs.at(-1)?.running) await this.start();
        await this.kubectl(["delete", "deploy,rs,sts,ds,job", "--all", "--wait=false"]);
        await this.deletePods();
      }
    } finally {
      await Promise.all(this.runs.map((run) => run.stop()));
      const own = [`/api/v1/nodes/${this.nodeName}`, `/api/v1/namespaces/${this.namespace}`];
      await Promise.all([...this.grants, ...own].map(remove));
      await this.abandon();
    }
  }

  /** Removes the daemon and its files alone: for a cluster that is thrown away, and pods that have no processes. */
  async abandon(): Promise<void> {
    await Promise.all(this.runs.map((run) => run.stop("SIGKILL")));
    await rm(this.dir, { recursive: true, force: true });
  }

  protected override diagnosis(): string {
    return `\nThe node's log ends:\n${this.output.slice(-2000)}`;
  }

  private async writeKubeconfig(): Promise<void> {
    const path = this.path(`serviceaccounts/${this.nodeName}/token`);
    const { status } = await this.cluster.api<{ status: { token: string } }>("POST", path, {
      spec: { expirationSeconds: 86_400 },
    });
    const cluster = {
      server: this.options.server ?? this.cluster.server,
      "certificate-authority-data": await readFile(join(this.cluster.dir, "ca.crt"), "base64"),
    };
    const kubeconfig = {
      apiVersion: "v1",
      kind: "Config",
      "current-context": "lab",
      contexts: [{ name: "lab", context: { cluster: "lab", user: "node" } }],
      clusters: [{ name: "lab", cluster }],
      users: [{ name: "node", user: { token: status.token } }],
    };
    await writeFile(join(this.dir, "kubeconfig"), JSON.stringify(kubeconfig), { mode: 0o600 });
  }
}

export async function startNode(options?: TestNodeOptions): Promise<TestNode> {
  const node = await TestNode.prepare(options);
  await node.start().catch(async (error: unknown) => {
    await node.cleanUp();
    throw error;
  });
  return node;
}
