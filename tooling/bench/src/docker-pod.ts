import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { dockerBackend } from "@podferry/backend-docker";
import { DEFAULT_SETTINGS, type PodStatus, SILENT_LOGGER } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";
import { startLab } from "@podferry/lab";
import { applyPodDefaults } from "@podferry/manifest";
import { openBackend } from "@podferry/provider-kit";
import Docker from "dockerode";
import { compare, elapsedMs } from "./measure.ts";

const IMAGE = "busybox:1.36";
const INIT = ["init-1", "init-2"];
const APPS = ["app-1", "app-2", "app-3"];

const host = (await startLab("docker"))("DOCKER_HOST");
const docker = new Docker({ socketPath: host.replace("unix://", "") });
const stateDir = await mkdtemp(join(tmpdir(), "podferry-bench-"));
const validation = await dockerBackend.configSchema?.["~standard"].validate({ host });
if (!validation || validation.issues) throw new Error("the benchmark's config is invalid");
const options = { stateDir, settings: DEFAULT_SETTINGS, log: SILENT_LOGGER, servesOthers: false };
const provider = await openBackend(dockerBackend, validation.value, options);

const instant = (name: string) => ({ name, image: IMAGE, command: ["true"] });
const spec = { restartPolicy: "Never", initContainers: INIT.map(instant), containers: APPS.map(instant) };

/** From the create to the final status. */
async function throughPodferry(): Promise<number> {
  const pod = applyPodDefaults({ metadata: { name: "bench" }, spec });
  let stopWatching = (): void => {};
  const ended = new Promise<PodStatus>((resolve) => {
    stopWatching = provider.watch((notice) => {
      if (notice.type === "status" && isTerminal(notice.pod.status)) resolve(notice.pod.status);
    });
  });
  const figure = await elapsedMs(() => provider.create({ pod }).then(() => ended));
  stopWatching();
  if ((await ended).phase !== "Succeeded") throw new Error("the pod failed");
  await provider.forget(pod.metadata.uid);
  return figure;
}

/** From the first create to the last exit: a sandbox, and the same containers started in a pod's order. */
async function throughDockerApi(): Promise<number> {
  const created: Docker.Container[] = [];
  const start = async (Cmd: string[], HostConfig: Docker.HostConfig): Promise<Docker.Container> => {
    const container = await docker.createContainer({ Image: IMAGE, Cmd, HostConfig });
    created.push(container);
    await container.start();
    return container;
  };
  const figure = await elapsedMs(async () => {
    const sandbox = `container:${(await start(["sleep", "600"], { IpcMode: "shareable" })).id}`;
    const run = (): Promise<Docker.Container> => start(["true"], { NetworkMode: sandbox, IpcMode: sandbox });
    for (const _ of INIT) await (await run()).wait();
    const exits: Promise<unknown>[] = [];
    for (const _ of APPS) exits.push((await run()).wait());
    await Promise.all(exits);
  });
  await Promise.all(created.map((container) => container.remove({ force: true })));
  return figure;
}

try {
  await compare({
    work: "a pod of two init and three instant app containers on Docker",
    ours: { name: "podferry", run: throughPodferry },
    beside: { name: "Docker API", run: throughDockerApi },
    target: 1.3,
    rounds: 15,
  });
} finally {
  await provider.close();
  await rm(stateDir, { recursive: true });
}
