import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { type Check, messageOf, type Pod, type PodReport, type PodStatus, type Provider } from "@podferry/core";
import { allContainerStatuses, isTerminal } from "@podferry/core/status";
import { TRIAL } from "@podferry/images";
import { reportWhen } from "@podferry/provider-kit";
import { withTimeLimit } from "@podferry/system/waiting";
import { usesImages } from "../allocation/state.ts";
import { launchOptionsOf } from "../driver/desired-state.ts";
import type { BatchParts } from "../driver/open-site.ts";
import { openBatchProvider } from "../driver/provider.ts";
import { jobsDirOf, transportKindOf } from "../driver/site.ts";
import { imageDirOf } from "../images/site-images.ts";
import { JOB_STDERR } from "../schedulers/scheduler.ts";
import { type Finding, readTrial, trialScript } from "./trial-script.ts";

const QUEUE_PATIENCE_SECONDS = 300;
const STEP_PATIENCE_MS = 90_000;
const OUTPUT_PATIENCE_SECONDS = 30;
/** HTCondor brings a job's output only after its pod has ended. */
const READ_ONCE_THERE = `cd "$1" || exit; left=$3
until ls | grep -qxF "$2" && [ -s "$2" ] || [ $((left -= 1)) -lt 0 ]; do sleep 1; done; cat "$2"`;

export interface Trial {
  /** The pod when it had started, or had failed to. */
  readonly start: PodReport;
  readonly hasStarted: boolean;
  /** Whether the submit host could make its image ready to mount. */
  readonly hasSquashfs: boolean;
  readonly remoteExec?: Check;
  readonly findings: ReadonlyMap<string, Finding>;
}

interface Commands {
  readonly idle: readonly string[];
  readonly greet: readonly string[];
}

const HOST_COMMANDS: Commands = { idle: ["sleep", String(QUEUE_PATIENCE_SECONDS)], greet: ["printf", "here\\0"] };

/** The sidecar's probe shows that a container can be entered, also where podferry cannot reach into the job. */
function trialPod(preExec: string, { idle, greet }: Commands, isLive: boolean): Pod {
  const container = { image: TRIAL.image, imagePullPolicy: "Always", command: [...idle] };
  const startupProbe = { exec: { command: [...greet] }, periodSeconds: 1, timeoutSeconds: 30, failureThreshold: 1 };
  return {
    metadata: {
      name: "doctor",
      namespace: "podferry",
      uid: randomUUID(),
      annotations: { "batch.podferry.io/pre-exec": preExec },
    },
    spec: {
      restartPolicy: "Never",
      activeDeadlineSeconds: QUEUE_PATIENCE_SECONDS,
      terminationGracePeriodSeconds: 1,
      initContainers: [{ ...container, name: "probed", restartPolicy: "Always", startupProbe }],
      containers: [{ ...container, name: "trial", command: [...(isLive ? idle : greet)] }],
    },
  };
}

/** Why a container of the trial could not be started or entered. */
export function troubleIn(status: PodStatus): string | undefined {
  return allContainerStatuses(status).flatMap(({ state, lastState }) => {
    const ended = lastState?.terminated ?? (state?.terminated?.reason === "StartError" ? state.terminated : undefined);
    if (ended) return ended.message ?? "a container ended, or its probe could not enter it";
    return /^Err|Error$|BackOff$/.test(state?.waiting?.reason ?? "") ? (state?.waiting?.message ?? []) : [];
  })[0];
}

async function tryRemoteExec(provider: Provider, uid: string, { greet }: Commands): Promise<Check> {
  const name = "reaching in";
  const exec = async (): Promise<string> => {
    const session = await provider.exec({ uid, container: "trial" }, greet, { stdin: false, tty: false });
    return (await Promise.all([text(session.stdout), text(session.stderr), session.exitCode]))[0];
  };
  try {
    const output = await withTimeLimit(STEP_PATIENCE_MS, undefined, exec);
    if (output !== TRIAL.greeting) throw new Error(`a command in the job gave ${JSON.stringify(output)}`);
    return { name, result: "ok", detail: "exec, attach and port-forward work" };
  } catch (error) {
    const fix = "ask the site to allow it, or set backend.reachIn to false and do without exec and port-forward";
    return { name, result: "warning", detail: messageOf(error), fix };
  }
}

/** Runs a real pod as a real job. It gets the launcher that pods will get, and an image that is made on the spot. */
export async function runTrial({ config, context, shell, scheduler }: BatchParts): Promise<Trial> {
  const jobsDir = jobsDirOf(config, context);
  const own: BatchParts = {
    config: { ...config, allowedAnnotations: ["pre-exec"] },
    context: { ...context, servesOthers: false },
    shell,
    scheduler,
  };
  const provider = await openBatchProvider(own.config, own.context, () => own);
  const hasRemoteExec = provider.capabilities.supports.includes("exec");
  const isLive = hasRemoteExec || transportKindOf(scheduler.name, config) !== "transfer";
  const commands = usesImages(config.launcher) ? TRIAL : HOST_COMMANDS;
  const pod = trialPod(trialScript(jobsDir, launchOptionsOf({ config, context })), commands, isLive);
  const { uid } = pod.metadata;
  try {
    const created = await provider.create({ pod });
    if (created.outcome !== "accepted") throw new Error(`the trial pod was not accepted: ${JSON.stringify(created)}`);
    const isUnderWay = ({ status }: PodReport): boolean => status.phase !== "Pending" || !!troubleIn(status);
    const start = (await reportWhen(provider, uid, isUnderWay)) as PodReport;
    const remoteExec =
      hasRemoteExec && start.status.phase === "Running" ? await tryRemoteExec(provider, uid, commands) : undefined;
    await provider.delete(uid);
    await reportWhen(provider, uid, ({ status }) => isTerminal(status));
    const patience = String(start.status.reason === "DeadlineExceeded" ? 0 : OUTPUT_PATIENCE_SECONDS);
    const { stdout } = await shell.run(READ_ONCE_THERE, { args: [`${jobsDir}/${uid}`, JOB_STDERR, patience] });
    const listing = await shell.run('ls "$1"/oci-*/*.squashfs', { args: [imageDirOf(config)] });
    await provider.forget(uid);
    return {
      start,
      hasStarted: start.status.phase === "Running" || start.status.phase === "Succeeded",
      hasSquashfs: listing.exitCode === 0,
      remoteExec,
      findings: readTrial(stdout.toString()),
    };
  } finally {
    await provider.close();
  }
}
