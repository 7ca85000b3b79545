import type { PodSpec, SecurityContext } from "@podferry/core";
import type { Field } from "../field.ts";
import { descendingPath, sysctlName } from "./formats.ts";

type Shared = Pick<SecurityContext, "runAsUser" | "runAsGroup" | "seccompProfile" | "appArmorProfile">;

const MAX_ID = 2 ** 31 - 1;

function checkShared(context: Shared, field: Field): void {
  field.at("runAsUser").between(context.runAsUser, 0, MAX_ID);
  field.at("runAsGroup").between(context.runAsGroup, 0, MAX_ID);
  for (const kind of ["seccompProfile", "appArmorProfile"] as const) {
    const profile = context[kind];
    field.at(kind, "type").oneOf(profile?.type, ["RuntimeDefault", "Unconfined", "Localhost"]);
    if (profile?.type !== "Localhost") continue;
    field
      .at(kind, "localhostProfile")
      .required(profile.localhostProfile, kind === "seccompProfile" ? descendingPath : undefined);
  }
}

export function checkPodSecurity(context: PodSpec["securityContext"] = {}, field: Field): void {
  checkShared(context, field);
  field.at("fsGroup").between(context.fsGroup, 0, MAX_ID);
  field.at("fsGroupChangePolicy").oneOf(context.fsGroupChangePolicy, ["Always", "OnRootMismatch"]);
  field.at("supplementalGroups").each(context.supplementalGroups, (id, group) => group.between(id, 0, MAX_ID));
  field.at("supplementalGroupsPolicy").oneOf(context.supplementalGroupsPolicy, ["Merge", "Strict"]);
  const names = new Map<string, Field>();
  field.at("sysctls").each(context.sysctls, ({ name }, sysctl) => {
    sysctl.at("name").required(name, sysctlName);
    sysctl.at("name").unique(name, names);
  });
}

export function checkContainerSecurity(context: SecurityContext = {}, field: Field): void {
  checkShared(context, field);
  field.at("procMount").oneOf(context.procMount, ["Default", "Unmasked"]);
  if (context.privileged && context.allowPrivilegeEscalation === false) {
    field.at("allowPrivilegeEscalation").fail("cannot be false in a privileged container");
  }
}
