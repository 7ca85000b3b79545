import type { Container } from "@podferry/core";
import { type Field, type Format, quote } from "../field.ts";
import { checkEnvironment } from "./environment.ts";
import { dnsLabel, portName } from "./formats.ts";
import { PROBES } from "./handlers.ts";
import { checkResources } from "./resources.ts";
import { checkContainerSecurity } from "./security.ts";

export const RESTART_POLICIES = ["Always", "OnFailure", "Never"];

const MAX_RESTART_RULES = 20;
const MAX_EXIT_CODES = 255;

const trimmed: Format = (text) => (text === text.trim() ? undefined : "must not begin or end with white space");

function checkRestartRules({ restartPolicy, restartPolicyRules: rules }: Container, field: Field): void {
  field.at("restartPolicy").oneOf(restartPolicy, RESTART_POLICIES);
  if (rules === undefined) return;
  const list = field.at("restartPolicyRules");
  if (restartPolicy === undefined) list.fail("needs a restartPolicy on the container", "add restartPolicy: Never");
  if (rules.length > MAX_RESTART_RULES) list.fail(`must have at most ${MAX_RESTART_RULES} rules`);
  list.each(rules, ({ action, exitCodes }, rule) => {
    rule.at("action").oneOf(action, ["Restart"]);
    if (exitCodes === undefined) rule.at("exitCodes").fail("is required");
    rule.at("exitCodes", "operator").oneOf(exitCodes?.operator, ["In", "NotIn"]);
    if ((exitCodes?.values?.length ?? 0) > MAX_EXIT_CODES) {
      rule.at("exitCodes", "values").fail(`must have at most ${MAX_EXIT_CODES} codes`);
    }
  });
}

function checkPorts(container: Container, hostNetwork: boolean, list: Field): void {
  const names = new Map<string, Field>();
  list.each(container.ports, ({ name, containerPort, hostPort, protocol }, port) => {
    port.at("name").optional(name, portName);
    if (name !== undefined) port.at("name").unique(name, names);
    port.at("containerPort").between(containerPort, 1, 65535);
    port.at("hostPort").between(hostPort, 0, 65535);
    if (hostNetwork && hostPort !== containerPort)
      port.at("hostPort").fail("must equal containerPort with hostNetwork");
    port.at("protocol").oneOf(protocol, ["TCP", "UDP", "SCTP"]);
  });
}

export function checkContainer(container: Container, hostNetwork: boolean, field: Field): void {
  field.at("name").required(container.name, dnsLabel);
  field.at("image").required(container.image, trimmed);
  field.at("imagePullPolicy").oneOf(container.imagePullPolicy, ["Always", "IfNotPresent", "Never"]);
  field.at("terminationMessagePolicy").oneOf(container.terminationMessagePolicy, ["File", "FallbackToLogsOnError"]);
  checkRestartRules(container, field);
  checkPorts(container, hostNetwork, field.at("ports"));
  checkEnvironment(container, field);
  checkResources(container.resources, field.at("resources"));
  checkContainerSecurity(container.securityContext, field.at("securityContext"));
}

export function checkInitContainer(container: Container, field: Field): void {
  if (container.restartPolicy === "Always") return;
  for (const key of [...PROBES, "lifecycle"] as const) {
    if (container[key] === undefined) continue;
    const what = key === "lifecycle" ? "hook" : "probe";
    field
      .at(key)
      .fail(
        `init container ${quote(container.name)} runs to completion, so it cannot have a ${what}`,
        `remove the ${what}, or add restartPolicy: Always to make it a sidecar`,
      );
  }
}
