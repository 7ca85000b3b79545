import type { PodSpec } from "@podferry/core";
import type { Field } from "../field.ts";
import { checkContainer, checkInitContainer, RESTART_POLICIES } from "./container.ts";
import { dnsLabel, dnsSubdomain, ipAddress, qualifiedName } from "./formats.ts";
import { checkProbesAndHooks } from "./handlers.ts";
import { checkResources } from "./resources.ts";
import { checkPodSecurity } from "./security.ts";
import { checkStopSignal } from "./stop-signal.ts";
import { checkMounts, checkVolumes } from "./volumes.ts";

const MAX_NAMESERVERS = 3;

function checkContainers(spec: PodSpec, field: Field): void {
  if (spec.containers.length === 0) field.at("containers").fail("a pod needs at least one container");
  const names = new Map<string, Field>();
  const volumeNames = new Set(spec.volumes?.map(({ name }) => name));
  for (const list of ["initContainers", "containers"] as const) {
    field.at(list).each(spec[list], (container, at) => {
      checkContainer(container, spec.hostNetwork === true, at);
      if (container.name !== "") at.at("name").unique(container.name, names);
      checkProbesAndHooks(container, spec.terminationGracePeriodSeconds ?? 0, at);
      checkStopSignal(container, spec.os, at);
      checkMounts(container, volumeNames, at.at("volumeMounts"));
    });
  }
  field.at("initContainers").each(spec.initContainers, checkInitContainer);
}

function checkHostPorts(spec: PodSpec, field: Field): void {
  const taken = new Map<string, Field>();
  field.at("containers").each(spec.containers, ({ ports }, container) => {
    container.at("ports").each(ports, ({ hostIP = "", hostPort, protocol }, port) => {
      if (hostPort) port.at("hostPort").unique(`${hostIP}:${hostPort}/${protocol}`, taken);
    });
  });
}

function checkNetwork(spec: PodSpec, field: Field): void {
  checkHostPorts(spec, field);
  field.at("hostname").optional(spec.hostname, dnsLabel);
  field.at("subdomain").optional(spec.subdomain, dnsLabel);
  field.at("hostnameOverride").optional(spec.hostnameOverride, dnsSubdomain);
  field.at("hostAliases").each(spec.hostAliases, ({ ip, hostnames }, alias) => {
    alias.at("ip").required(ip, ipAddress);
    alias.at("hostnames").each(hostnames, (name, at) => at.required(name, dnsSubdomain));
  });
  field.at("dnsPolicy").oneOf(spec.dnsPolicy, ["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"]);
  const { nameservers = [], searches, options } = spec.dnsConfig ?? {};
  const servers = field.at("dnsConfig", "nameservers");
  if (spec.dnsPolicy === "None" && nameservers.length === 0) servers.fail("is required with dnsPolicy: None");
  if (nameservers.length > MAX_NAMESERVERS) servers.fail(`must have at most ${MAX_NAMESERVERS} addresses`);
  servers.each(nameservers, (address, at) => at.required(address, ipAddress));
  field.at("dnsConfig", "searches").each(searches, (domain, at) => {
    // A search domain may be the root, end with a dot, or hold underscores.
    at.required(domain, (text) =>
      text === "." ? undefined : dnsSubdomain(text.replace(/\.$/, "").replaceAll("_", "a")),
    );
  });
  field.at("dnsConfig", "options").each(options, ({ name }, option) => option.at("name").required(name));
}

/** The API server's rules for all that podferry acts on. Fields for the scheduler are only checked for their types. */
export function checkPodSpec(spec: PodSpec, field: Field): void {
  checkContainers(spec, field);
  checkVolumes(spec.volumes, field.at("volumes"));
  checkNetwork(spec, field);
  checkPodSecurity(spec.securityContext, field.at("securityContext"));
  checkResources(spec.resources, field.at("resources"));
  field.at("restartPolicy").oneOf(spec.restartPolicy, RESTART_POLICIES);
  field.at("activeDeadlineSeconds").between(spec.activeDeadlineSeconds, 1, 2 ** 31 - 1);
  field.at("serviceAccountName").optional(spec.serviceAccountName, dnsSubdomain);
  field.at("nodeName").optional(spec.nodeName, dnsSubdomain);
  field.at("os", "name").oneOf(spec.os?.name, ["linux", "windows"]);
  field.at("readinessGates").each(spec.readinessGates, ({ conditionType }, gate) => {
    gate.at("conditionType").required(conditionType, qualifiedName);
  });
  if (spec.shareProcessNamespace && spec.hostPID) {
    field.at("shareProcessNamespace").fail("cannot be used together with hostPID");
  }
}
