/**
 * The pieces that scenarios are written in. Scripts must mean the same to busybox as to dash with coreutils.
 * Containers that mention `$SHARED` get a directory in common, and order themselves through files in it. A pause is
 * there only to give a wrong backend time to show itself: no right result depends on one.
 */
import type { ConfigMap, Container, LifecycleHandler, Probe, Secret } from "@podferry/core";
import { IMAGE, type Look, REGISTRY, type Scenario } from "./scenario.ts";

type Extra = Partial<Container>;

export function shell(name: string, script: string | readonly string[], extra: Extra = {}): Container {
  return { name, image: IMAGE, command: ["sh", "-c", [script].flat().join("\n")], ...extra };
}

export function sidecar(name: string, script: string | readonly string[], extra: Extra = {}): Container {
  return shell(name, script, { restartPolicy: "Always", ...extra });
}

/** Always pulled, so that a node which knows an older build of the image cannot use that. */
export const fromRegistry = (name: string): Extra => ({ image: `${REGISTRY}/${name}`, imagePullPolicy: "Always" });

/** One of the small images in the lab's `cases.ts`. */
export const fromCase = (name: string): Extra => fromRegistry(`cases/${name}:1`);

export const PAUSE = "sleep 0.5";
export const PRINT_TRACE = 'cat "$SHARED/trace"';

export const mark = (name: string): string => `: >"$SHARED/${name}"`;
export const marked = (name: string): string => `[ -e "$SHARED/${name}" ]`;
export const until = (test: string): string => `until ${test}; do sleep 0.2; done`;
export const trace = (line: string): string => `echo "${line}" >>"$SHARED/trace"`;

/** Sets `$run` to 1 in a container's first instance, 2 in its second, and so on. */
export const countRuns = (name: string): string =>
  `echo >>"$SHARED/${name}.runs"; run=$(wc -l <"$SHARED/${name}.runs")`;

/** Idles until SIGTERM, then runs `onStop`. It sets the mark `name` once the signal would be handled. */
export function idle(name: string, onStop = "exit 0"): string {
  return `sleep 900 >/dev/null 2>&1 & trap 'kill $! 2>/dev/null; ${onStop}' TERM; ${mark(name)}; wait`;
}

export const run = (script: string): LifecycleHandler => ({ exec: { command: ["sh", "-c", script] } });

/** A probe that is asked every second, and that no slow machine can time out. */
export const probe = (handler: Probe): Probe => ({ periodSeconds: 1, timeoutSeconds: 60, ...handler });

/** Makes `started` mean that the mark is set. */
export function startedAt(name: string): Extra {
  return { startupProbe: probe({ ...run(marked(name)), failureThreshold: 900 }) };
}

export const configMap = (name: string, data: Record<string, string>): ConfigMap => ({ metadata: { name }, data });

export function secret(name: string, texts: Record<string, string>): Secret {
  const entries = Object.entries(texts).map(([key, text]) => [key, Buffer.from(text).toString("base64")]);
  return { metadata: { name }, data: Object.fromEntries(entries) };
}

export const FINAL_STATUS: Look = { see: "status", when: "ended" };
export const logsOf = (...containers: string[]): Look[] => containers.map((of) => ({ see: "logs", of }));

/** A pod that runs to its end, where its status and the log of each app container are looked at. */
export function toTheEnd(spec: Scenario["spec"]): Pick<Scenario, "spec" | "steps"> {
  return { spec, steps: [FINAL_STATUS, ...logsOf(...spec.containers.map(({ name }) => name))] };
}

export const events = (...reasons: string[]): Look => ({ see: "events", reasons });
