import { dockerBackend } from "@podferry/backend-docker";
import { startLab } from "@podferry/lab";
import { TestProvider } from "@podferry/testkit/test-provider";
import Docker from "dockerode";
import { compare, elapsedMs } from "./measure.ts";
import { timePod } from "./time-pod.ts";

const IMAGE = "busybox:1.36";
const INIT = ["init-1", "init-2"];
const APPS = ["app-1", "app-2", "app-3"];

const host = (await startLab("docker"))("DOCKER_HOST");
const docker = new Docker({ socketPath: host.replace("unix://", "") });
const rig = await TestProvider.open(dockerBackend, { host });

const instant = (name: string) => ({ name, image: IMAGE, command: ["true"] });
const spec = { restartPolicy: "Never", initContainers: INIT.map(instant), containers: APPS.map(instant) };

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
    ours: { name: "podferry", run: async () => (await timePod(rig, spec)).ms },
    beside: { name: "Docker API", run: throughDockerApi },
    target: 1.3,
    rounds: 15,
  });
} finally {
  await rig.close();
}
