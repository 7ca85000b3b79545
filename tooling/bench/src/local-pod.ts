// A pod's whole life on the local backend, beside the same commands spawned straight under bubblewrap.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { localBackend } from "@podferry/backend-local";
import { type Container, DEFAULT_SETTINGS, type PodStatus, type Provider, SILENT_LOGGER } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";
import { applyPodDefaults } from "@podferry/manifest";
import { openBackend } from "@podferry/provider-kit";
import { removeTree } from "@podferry/system/files";
import { compare, elapsedMs } from "./measure.ts";

const COMMAND = ["sh", "-c", "echo done"];
const INIT = ["first", "second"];
const APPS = ["a", "b", "c"];
const SANDBOX = "--unshare-pid --unshare-uts --unshare-ipc --as-pid-1 --ro-bind / / --proc /proc --dev /dev".split(" ");

async function spawnStraight(): Promise<void> {
  const child = spawn("bwrap", [...SANDBOX, ...COMMAND], { stdio: ["ignore", "pipe", "inherit"] });
  child.stdout.resume();
  const [exitCode] = await once(child, "close");
  if (exitCode !== 0) throw new Error(`bwrap exited with ${exitCode}`);
}

async function runStraight(): Promise<void> {
  for (const _ of INIT) await spawnStraight();
  await Promise.all(APPS.map(spawnStraight));
}

async function timePod(provider: Provider): Promise<number> {
  const container = (name: string): Container => ({ name, image: "busybox:1.36", command: COMMAND });
  const pod = applyPodDefaults({
    metadata: { name: "bench" },
    spec: { restartPolicy: "Never", initContainers: INIT.map(container), containers: APPS.map(container) },
  });
  let stopWatching = (): void => {};
  const final = new Promise<PodStatus>((resolve) => {
    stopWatching = provider.watch((notice) => {
      if (notice.type === "status" && isTerminal(notice.pod.status)) resolve(notice.pod.status);
    });
  });
  const figure = await elapsedMs(async () => {
    const created = await provider.create({ pod });
    const status = created.outcome === "accepted" ? await final : undefined;
    if (status?.phase !== "Succeeded") throw new Error(`the pod did not succeed: ${JSON.stringify(status ?? created)}`);
  });
  stopWatching();
  await provider.forget(pod.metadata.uid);
  return figure;
}

const config = await localBackend.configSchema?.["~standard"].validate({ launcher: "bubblewrap" });
if (!config || config.issues) throw new Error("the benchmark's config is invalid");
const stateDir = await mkdtemp(join(tmpdir(), "podferry-bench-"));
const options = { stateDir, settings: DEFAULT_SETTINGS, log: SILENT_LOGGER, servesOthers: false };
const provider = await openBackend(localBackend, config.value, options);
try {
  await compare({
    work: "Two init and three instant app containers, create to final status",
    ours: { name: "local backend", run: () => timePod(provider) },
    beside: { name: "bubblewrap alone", run: () => elapsedMs(runStraight) },
    target: 3,
    rounds: 100,
  });
} finally {
  await provider.close();
  await removeTree(stateDir);
}
