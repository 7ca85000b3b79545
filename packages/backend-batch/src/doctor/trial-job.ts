import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import {
  type Check,
  isTerminal,
  messageOf,
  type Pod,
  type PodReport,
  type Provider,
  withTimeLimit,
} from "@podferry/core";
import { type BatchParts, openBatchProvider } from "../provider/provider.ts";
import { jobsDirOf, routeOf } from "../provider/site.ts";
import { JOB_STDERR } from "../schedulers/scheduler.ts";
import { type Finding, readTrial, trialScript } from "./trial-script.ts";

const QUEUE_PATIENCE_SECONDS = 300;
const STEP_PATIENCE_MS = 90_000;

export interface Trial {
  /** The pod when it had started, or had failed to. */
  readonly start: PodReport;
  readonly hasStarted: boolean;
  readonly reachIn?: Check;
  readonly findings: ReadonlyMap<string, Finding>;
}

function trialPod(preExec: string, seconds: number): Pod {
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
      containers: [{ name: "trial", image: "none", command: ["sleep", String(seconds)] }],
    },
  };
}

function reportWhen(provider: Provider, isAwaited: (report: PodReport) => boolean): Promise<PodReport> {
  return new Promise((resolve) => {
    provider.watch((notice) => {
      const reports = notice.type === "snapshot" ? notice.pods : notice.type === "status" ? [notice.pod] : [];
      const found = reports.find(isAwaited);
      if (found) resolve(found);
    });
  });
}

async function tryReachIn(provider: Provider, uid: string): Promise<Check> {
  const name = "reaching in";
  const exec = async (): Promise<string> => {
    const session = await provider.exec({ uid, container: "trial" }, ["echo", "here"], { stdin: false, tty: false });
    return (await Promise.all([text(session.stdout), text(session.stderr), session.exitCode]))[0];
  };
  try {
    const output = await withTimeLimit(STEP_PATIENCE_MS, undefined, exec);
    if (output !== "here\n") throw new Error(`echo in the job gave ${JSON.stringify(output)}`);
    return { name, result: "ok", detail: "exec, attach and port-forward work" };
  } catch (error) {
    const fix = "ask the site to allow it, or set backend.reachIn to false and do without exec and port-forward";
    return { name, result: "warning", detail: messageOf(error), fix };
  }
}

/** Runs a real pod as a real job. Its launcher is plain, so that it can tell what is wrong with the others. */
export async function runTrial({ config, context, shell, scheduler }: BatchParts): Promise<Trial> {
  const jobsDir = jobsDirOf(config, context);
  const provider = await openBatchProvider({
    config: { ...config, launcher: "plain", allowedAnnotations: ["pre-exec"] },
    context: { ...context, servesOthers: false },
    shell,
    scheduler,
  });
  const canReachIn = provider.capabilities.supports.includes("exec");
  const isLive = canReachIn || routeOf(scheduler.name, config) !== "transfer";
  const pod = trialPod(trialScript(jobsDir, config.apptainer.path), isLive ? QUEUE_PATIENCE_SECONDS : 0);
  const { uid } = pod.metadata;
  try {
    const created = await provider.create({ pod });
    if (created.outcome !== "accepted") throw new Error(`the trial pod was not accepted: ${JSON.stringify(created)}`);
    const start = await reportWhen(provider, ({ status }) => status.phase !== "Pending");
    const reachIn = canReachIn && !isTerminal(start.status) ? await tryReachIn(provider, uid) : undefined;
    await provider.delete(uid);
    await reportWhen(provider, ({ status }) => isTerminal(status));
    const { stdout } = await shell.run('cat "$1"', { args: [`${jobsDir}/${uid}/${JOB_STDERR}`] });
    await provider.forget(uid);
    return {
      start,
      hasStarted: start.status.phase !== "Failed",
      reachIn,
      findings: readTrial(stdout.toString()),
    };
  } finally {
    await provider.close();
  }
}
