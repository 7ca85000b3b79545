import { randomUUID } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import {
  type Check,
  type ContainerRuntime,
  failedCheck,
  type InstanceSpec,
  runCheck,
  SetupError,
} from "@podferry/core";
import { chooseLauncher } from "./launchers/choose-launcher.ts";
import { hostToolkit } from "./launchers/host-toolkit.ts";
import { isRoot, type Launcher } from "./launchers/launcher.ts";
import type { LocalRuntimeOptions } from "./options.ts";
import { findTool } from "./processes/find-command.ts";
import { runtimeOn } from "./runtime.ts";
import { requireIsolation } from "./trust.ts";

const SUMMARIES = {
  apptainer: "apptainer: containers run from their images",
  bubblewrap: "bubblewrap: containers are isolated, and their commands come from the host",
  plain: "plain: containers are not isolated, and cannot mount volumes",
};

/** Under Apptainer the image is empty, and the shell the host's, so that no registry is needed. */
async function trialSpec(launcher: Launcher, options: LocalRuntimeOptions): Promise<InstanceSpec> {
  const podUid = randomUUID();
  const dir = options.sandboxDir(podUid);
  const image = join(dir, "image");
  await mkdir(image, { recursive: true });
  const toolkit = launcher.images && hostToolkit({ sh: "dash or bash" });
  const pod = { metadata: { name: "doctor", namespace: "default", uid: podUid }, spec: { containers: [] } };
  return {
    ref: { podUid, container: "trial", attempt: 0 },
    sandbox: { ref: { podUid, attempt: 0 }, pod, hostname: "doctor", dir, ip: "127.0.0.1" },
    container: { name: "trial", stdin: true },
    image: { name: image },
    command: toolkit ? [...toolkit.loader, toolkit.pathOf("sh")] : ["sh"],
    env: new Map(),
    mounts: [],
    security: { groups: [] },
  };
}

async function startTrial(runtime: ContainerRuntime, spec: InstanceSpec): Promise<void> {
  const sandbox = await runtime.prepareSandbox(spec.sandbox);
  const result = sandbox.outcome === "ready" ? await runtime.start(spec) : sandbox;
  if (result.outcome !== "started") throw new Error(result.message);
}

async function execInTrial(runtime: ContainerRuntime, { ref, command = [] }: InstanceSpec): Promise<void> {
  const session = await runtime.exec(ref, [...command, "-c", "echo inside"], { stdin: false, tty: false });
  const [stdout, stderr] = await Promise.all([text(session.stdout), text(session.stderr)]);
  if (stdout !== "inside\n") throw new Error(stderr.trim() || "it printed nothing");
}

async function* runTrial(launcher: Launcher, options: LocalRuntimeOptions): AsyncIterable<Check> {
  const runtime = runtimeOn(launcher, options);
  const spec = await trialSpec(launcher, options);
  try {
    const fix = "allow unprivileged user namespaces, install coreutils 8.30 or later, or choose another launcher";
    const started = await runCheck("container", () => startTrial(runtime, spec).then(() => "a container starts"), fix);
    yield started;
    if (started.result !== "ok") return;
    const execFix = "install util-linux, and allow unprivileged user namespaces";
    yield runCheck("exec", () => execInTrial(runtime, spec).then(() => "exec, probes and hooks can enter it"), execFix);
  } finally {
    await runtime.removePod(spec.ref.podUid);
  }
}

export async function* checkMachine(readOptions: () => LocalRuntimeOptions): AsyncIterable<Check> {
  try {
    const options = readOptions();
    // The trial's image is named by its path, which another's pod may not do.
    const trial = { ...options, trusted: true };
    let lacking: SetupError | undefined;
    const launcher = chooseLauncher(trial, (_name, why) => {
      lacking = why;
    });
    const detail = SUMMARIES[launcher.name];
    yield launcher.name === "plain" && lacking
      ? { name: "launcher", result: "warning", detail: `${detail} (${lacking.message})`, fix: lacking.fix }
      : { name: "launcher", result: "ok", detail };
    yield* runTrial(launcher, trial);
    if (!findTool("script"))
      yield { name: "terminal", result: "warning", detail: "without script, no TTY", fix: "install util-linux" };
    requireIsolation(launcher.name, { trusted: options.trusted, root: isRoot() });
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    yield failedCheck("setup", error);
  }
}
