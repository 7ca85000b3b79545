import type { Container, LifecycleHandler, Probe } from "@podferry/core";
import type { Field } from "../field.ts";
import { headerName, portName } from "./formats.ts";

export const PROBES = ["startupProbe", "livenessProbe", "readinessProbe"] as const;

function checkPort(port: number | string, field: Field): void {
  if (typeof port === "string") field.optional(port, portName);
  else field.between(port, 1, 65535);
}

function checkAction({ exec, httpGet, tcpSocket }: LifecycleHandler, field: Field): void {
  if (exec && exec.command === undefined) field.at("exec", "command").fail("is required");
  if (tcpSocket) checkPort(tcpSocket.port, field.at("tcpSocket", "port"));
  if (httpGet === undefined) return;
  checkPort(httpGet.port, field.at("httpGet", "port"));
  field.at("httpGet", "scheme").oneOf(httpGet.scheme, ["HTTP", "HTTPS"]);
  field.at("httpGet", "httpHeaders").each(httpGet.httpHeaders, ({ name }, header) => {
    header.at("name").required(name, headerName);
  });
}

function checkProbe(probe: Probe, kind: (typeof PROBES)[number], field: Field): void {
  field.exactlyOne(probe, ["exec", "httpGet", "tcpSocket", "grpc"]);
  checkAction(probe, field);
  if (probe.grpc) checkPort(probe.grpc.port, field.at("grpc", "port"));
  for (const key of ["initialDelaySeconds", "timeoutSeconds", "periodSeconds", "failureThreshold"] as const) {
    field.at(key).between(probe[key], 0);
  }
  const grace = field.at("terminationGracePeriodSeconds");
  if (kind === "readinessProbe") {
    field.at("successThreshold").between(probe.successThreshold, 1);
    if (probe.terminationGracePeriodSeconds !== undefined) grace.fail("a readiness probe stops nothing", "remove it");
  } else {
    if (probe.successThreshold !== 1) field.at("successThreshold").fail(`must be 1 for a ${kind}`, "remove it");
    grace.between(probe.terminationGracePeriodSeconds, 1);
  }
}

function checkHook(hook: LifecycleHandler, graceSeconds: number, field: Field): void {
  field.exactlyOne(hook, ["exec", "httpGet", "tcpSocket", "sleep"]);
  checkAction(hook, field);
  const seconds = hook.sleep?.seconds ?? 0;
  if (seconds < 0 || seconds > graceSeconds) {
    field.at("sleep", "seconds").fail(`must be between 0 and terminationGracePeriodSeconds (${graceSeconds})`);
  }
}

export function checkProbesAndHooks(container: Container, graceSeconds: number, field: Field): void {
  for (const kind of PROBES) {
    const probe = container[kind];
    if (probe) checkProbe(probe, kind, field.at(kind));
  }
  for (const kind of ["postStart", "preStop"] as const) {
    const hook = container.lifecycle?.[kind];
    if (hook) checkHook(hook, graceSeconds, field.at("lifecycle", kind));
  }
}
