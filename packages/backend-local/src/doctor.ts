import { randomUUID } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { text } from "node:stream/consumers";
import type { Check, ContainerRuntime, InstanceSpec } from "@podferry/core";
import { TRIAL } from "@podferry/images";
import { failedCheck, runCheck } from "@podferry/provider-kit/checks";
import { launcherChecks } from "./launcher-checks.ts";
import { chooseLauncher } from "./launchers/choose-launcher.ts";
import type { Launcher } from "./launchers/launcher.ts";
import type { LocalRuntimeOptions } from "./options.ts";
import { findTool } from "./processes/find-command.ts";
import { runtimeFor } from "./runtime.ts";
import { requireIsolation } from "./trust.ts";
import { isRoot } from "./user.ts";

const PULL_PATIENCE_MS = 60_000;

/** No registry is needed: the image is made on the spot. */
async function trialSpec({ images }: Launcher, options: LocalRuntimeOptions): Promise<InstanceSpec> {
  const podUid = randomUUID();
  const dir = options.sandboxDir(podUid);
  await mkdir(dir, { recursive: true });
  const image = await images?.pull(TRIAL.image, undefined, AbortSignal.timeout(PULL_PATIENCE_MS));
  const pod = { metadata: { name: "doctor", namespace: "default", uid: podUid }, spec: { containers: [] } };
  return {
    ref: { podUid, container: "trial", attempt: 0 },
    sandbox: { ref: { podUid, attempt: 0 }, pod, hostname: "doctor", hostnames: ["doctor"], dir, ip: "127.0.0.1" },
    container: { name: "trial", stdin: true },
    image: { name: TRIAL.image, id: image?.id },
    command: image ? TRIAL.idle : ["sh"],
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

async function execInTrial(runtime: ContainerRuntime, { ref, image }: InstanceSpec): Promise<void> {
  const session = await runtime.exec(ref, image.id ? TRIAL.greet : ["printf", "here\\0"], { stdin: false, tty: false });
  const [stdout, stderr] = await Promise.all([text(session.stdout), text(session.stderr)]);
  if (stdout !== TRIAL.greeting) throw new Error(stderr.trim() || "it printed nothing");
}

async function* runTrial(launcher: Launcher, options: LocalRuntimeOptions): AsyncIterable<Check> {
  const runtime = await runtimeFor(launcher, options);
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
    await runtime.close?.();
  }
}

export async function* checkMachine(readOptions: () => LocalRuntimeOptions): AsyncIterable<Check> {
  try {
    const options = readOptions();
    const launcher = await chooseLauncher(options);
    yield* await launcherChecks(launcher, options);
    // The plain launcher lets only a trusted pod exec.
    yield* runTrial(launcher, { ...options, trusted: true });
    if (!findTool("script"))
      yield { name: "terminal", result: "warning", detail: "without script, no TTY", fix: "install util-linux" };
    requireIsolation(launcher.name, { trusted: options.trusted, root: isRoot() });
  } catch (error) {
    yield failedCheck("setup", error);
  }
}
