import type { Admission, Capabilities, Container, Finding, Pod, Settings } from "../../contracts/index.ts";
import { type DeclaredContainer, mountedVolumes } from "../spec/containers.ts";
import { admit } from "./admit.ts";
import { describeGap } from "./features.ts";

/** An ephemeral container is admitted by itself, so that a refusal costs the pod nothing. The result is what may run. */
export function admitEphemeral(
  pod: Pod,
  { container: given, field }: DeclaredContainer,
  capabilities: Capabilities,
  settings: Settings,
): Admission & { readonly container: Container } {
  const [refusals, warnings]: [Finding[], Finding[]] = [[], []];
  const { securityContext, volumeMounts = [] } = given;
  const asked = securityContext?.capabilities?.add;
  // kubectl debug asks for it unbidden.
  const add = asked?.filter((name) => settings.security.allowPrivileged || name !== "SYS_PTRACE");
  if (add?.length !== asked?.length)
    warnings.push({
      field: `${field}.securityContext.capabilities.add`,
      message: "SYS_PTRACE needs security.allowPrivileged, and is left out",
    });
  const container = {
    ...given,
    securityContext: { ...securityContext, capabilities: { ...securityContext?.capabilities, add } },
  };

  const mounted = mountedVolumes(pod).map(({ volume }) => volume.name);
  for (const [index, { name }] of volumeMounts.entries())
    if (!mounted.includes(name))
      refusals.push({
        field: `${field}.volumeMounts[${index}]`,
        message: "only a volume that another container mounts is set up",
      });
  if (
    targetOf(pod, given.name) &&
    !pod.spec.shareProcessNamespace &&
    !capabilities.supports.includes("shareProcessNamespace")
  )
    warnings.push({
      field: `${field}.targetContainerName`,
      message: describeGap(capabilities, "shareProcessNamespace"),
    });

  const spec = { ...pod.spec, initContainers: [], containers: [container], ephemeralContainers: undefined };
  const alone = admit({ ...pod, spec }, capabilities, settings);
  const own = (findings: readonly Finding[]): Finding[] =>
    findings.flatMap((it) =>
      it.field.startsWith("spec.containers[0]") ? { ...it, field: it.field.replace("spec.containers[0]", field) } : [],
    );
  return {
    container,
    refusals: [...refusals, ...own(alone.refusals)],
    warnings: [...warnings, ...own(alone.warnings)],
  };
}

export function targetOf(pod: Pod, name: string): string | undefined {
  return pod.spec.ephemeralContainers?.find((container) => container.name === name)?.targetContainerName || undefined;
}
