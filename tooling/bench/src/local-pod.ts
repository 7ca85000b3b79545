// A pod's whole life on the local backend, beside the same commands spawned straight under bubblewrap.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { localBackend } from "@podferry/backend-local";
import type { Container } from "@podferry/core";
import { TestProvider } from "@podferry/testkit/test-provider";
import { compare, elapsedMs } from "./measure.ts";
import { timePod } from "./time-pod.ts";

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

const container = (name: string): Container => ({ name, image: "busybox:1.36", command: COMMAND });
const spec = { initContainers: INIT.map(container), containers: APPS.map(container) };
const rig = await TestProvider.open(localBackend, { launcher: "bubblewrap" });
try {
  await compare({
    work: "Two init and three instant app containers, create to final status",
    ours: { name: "local backend", run: async () => (await timePod(rig, spec)).ms },
    beside: { name: "bubblewrap alone", run: () => elapsedMs(runStraight) },
    target: 3,
    rounds: 100,
  });
} finally {
  await rig.close();
}
