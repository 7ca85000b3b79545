import { existsSync, readdirSync, rmSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Pod, SandboxRef, SandboxSpec } from "@podferry/core";
import { containersOf } from "@podferry/core/spec";
import { encodePlan, parseReport } from "@podferry/launcher";
import { ANY_ADDRESS, HOLDER_SOCKET, holderSteps, hostPortsOf, stopHolder } from "@podferry/network/holder";
import { type PodSockets, socketsIn } from "@podferry/network/listening";
import { PodNetworks, writeRoutes } from "@podferry/network/pod-networks";
import { readTextIfPresent } from "@podferry/system/files";
import { ifPossible } from "@podferry/system/if-possible";
import { attachment, type Inspection, type OwnContainers } from "./containers.ts";
import { DaemonRefusal } from "./daemon.ts";
import { runInside } from "./exec.ts";
import { holderName, podLabels, sandboxName } from "./labels.ts";
import type { SandboxImage } from "./sandbox-image.ts";
import { publishing } from "./sandbox-options.ts";
import type { SharedLauncher } from "./shared-launcher.ts";

const INSIDE = { launcher: "/launcher", dir: "/sandbox", network: "/pod-network" };
const [PLAN_FILE, REPORT_FILE, RESOLV_CONF] = ["network.plan", "network.report", "network.resolv.conf"];
const REPORT_POLL_MS = 5;

/** Docker's number for a process is not ours where it runs in a PID namespace of its own. */
function socketsOf({ Id, State }: Inspection): PodSockets | undefined {
  const isInside = (pid: string): boolean | undefined =>
    ifPossible(() => readTextIfPresent(`/proc/${pid}/cgroup`)?.includes(Id));
  const pid = [String(State.Pid)].find(isInside) ?? readdirSync("/proc").find(isInside);
  return pid === undefined ? undefined : socketsIn(`/proc/${pid}/net`);
}

/** For a podferry that cannot see the daemon's processes. */
function declaredSockets(pod: Pod): PodSockets {
  const ports = containersOf(pod).flatMap(({ container }) => container.ports ?? []);
  const sockets = ports.map(
    ({ containerPort: port, protocol }) =>
      ({ protocol: protocol === "UDP" ? "UDP" : "TCP", port, isLoopback: false }) as const,
  );
  return { listening: () => sockets, counts: () => "" };
}

/**
 * A pod on the cluster's network is on none of Docker's. A container that is carries its traffic, as the local
 * backend's holder does, so the pod has no way round a NetworkPolicy.
 */
export class Holders {
  readonly networks: PodNetworks;

  constructor(
    private readonly containers: OwnContainers,
    private readonly image: SandboxImage,
    private readonly launcher: SharedLauncher,
    private readonly network: string,
    private readonly sandboxDir: (podUid: string) => string,
  ) {
    this.networks = new PodNetworks({ launcher: () => launcher.file });
  }

  /** The sandbox's directory, if it has a holder. */
  dirOf({ podUid }: SandboxRef): string | undefined {
    return existsSync(join(this.sandboxDir(podUid), HOLDER_SOCKET)) ? this.sandboxDir(podUid) : undefined;
  }

  /** Returns the resolver file of Docker's network. */
  async start(spec: SandboxSpec, ip: string, sandbox: Inspection): Promise<string> {
    const { dir, pod, ref } = spec;
    const ports = new Map(
      hostPortsOf(pod).map((it) => [`${it.podPort} ${it.protocol}`, { ...it, address: ANY_ADDRESS, port: it.podPort }]),
    );
    const steps = holderSteps({ dir: INSIDE.dir, ip, hostPorts: [...ports.values()], existing: INSIDE.network });
    await Promise.all([writeFile(join(dir, PLAN_FILE), encodePlan(steps)), writeFile(join(dir, REPORT_FILE), "")]);
    const { ExposedPorts, PortBindings } = publishing(pod);
    const id = await this.image.create(holderName(ref), {
      Entrypoint: [INSIDE.launcher, `${INSIDE.dir}/${PLAN_FILE}`, `${INSIDE.dir}/${REPORT_FILE}`],
      User: "0",
      StopSignal: "SIGKILL",
      Labels: podLabels(pod),
      ExposedPorts,
      HostConfig: {
        NetworkMode: this.network,
        PortBindings,
        Mounts: [
          { Type: "bind", Source: await this.launcher.shared(), Target: INSIDE.launcher, ReadOnly: true },
          { Type: "bind", Source: dir, Target: INSIDE.dir },
          { Type: "bind", Source: sandbox.NetworkSettings.SandboxKey, Target: INSIDE.network },
        ],
        Init: false,
        CapDrop: ["ALL"],
        CapAdd: ["SYS_ADMIN", "NET_ADMIN", "NET_RAW", "NET_BIND_SERVICE", "DAC_OVERRIDE"],
        // It sets sysctls in a network of its own making.
        ReadonlyPaths: ["/proc/sysrq-trigger", "/proc/sys/kernel", "/proc/sys/vm", "/proc/sys/fs"],
        SecurityOpt: ["no-new-privileges", "apparmor=unconfined"],
        LogConfig: { Type: "none", Config: {} },
      },
    });
    await this.containers.start(id);
    await this.#untilReady(spec);
    const resolvConf = await runInside(this.containers.daemon, id, ["cat", "/etc/resolv.conf"]);
    await writeFile(join(dir, RESOLV_CONF), resolvConf);
    await this.sync({ ...spec, ip });
    return resolvConf;
  }

  async sync(spec: SandboxSpec & { readonly ip: string }): Promise<void> {
    const { dir, pod, ref } = spec;
    if (!this.dirOf(ref)) return;
    writeRoutes(spec, await readFile(join(dir, RESOLV_CONF), "utf8"));
    const [sandbox, holder] = await Promise.all(
      [sandboxName(ref), holderName(ref)].map((name) => this.containers.find(name)),
    );
    if (!sandbox || !holder) return;
    const sockets = socketsOf(sandbox) ?? declaredSockets(pod);
    await this.networks.route(spec, { sockets, machineAddress: attachment(holder)?.gateway });
  }

  async stop(ref: SandboxRef): Promise<void> {
    const dir = this.sandboxDir(ref.podUid);
    if (!existsSync(join(dir, REPORT_FILE))) return;
    await this.networks.release(ref.podUid);
    await stopHolder(dir);
    await this.containers.removeNamed(holderName(ref));
    for (const name of [HOLDER_SOCKET, REPORT_FILE]) rmSync(join(dir, name), { force: true });
  }

  async #untilReady({ dir, ref }: SandboxSpec): Promise<void> {
    for (let isRunning = true; ; await sleep(REPORT_POLL_MS)) {
      const { hasStarted, failure } = parseReport(await readFile(join(dir, REPORT_FILE), "utf8"));
      if (hasStarted) return;
      if (failure || !isRunning)
        throw new DaemonRefusal(500, `cannot make the pod's network: ${failure ?? "its holder ended"}`);
      isRunning = (await this.containers.find(holderName(ref)))?.State.Running === true;
    }
  }
}
