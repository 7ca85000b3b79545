import type { Check } from "@podferry/core";
import { canOpenFuse, findSquashfuse } from "./images/squashfs-tools.ts";
import type { Launcher } from "./launchers/launcher.ts";
import type { LauncherName, LocalRuntimeOptions } from "./options.ts";
import { probeNetwork } from "./sandbox/network-support.ts";

const SUMMARIES: Readonly<Record<LauncherName, string>> = {
  native: "native: containers run from their images",
  apptainer: "apptainer: containers run from their images, as podferry's own account",
  bubblewrap: "bubblewrap: containers are isolated, and their commands come from the host",
  plain: "plain: containers are not isolated, and cannot mount volumes",
};

const USERS: Readonly<Record<string, Omit<Check, "name">>> = {
  real: { result: "ok", detail: "users and file owners are real" },
  emulated: {
    result: "ok",
    detail: "users are emulated; real ones take an entry in /etc/subuid and /etc/subgid, and newuidmap",
  },
  single: {
    result: "warning",
    detail: "users can be neither real nor emulated, so chown and su fail in containers",
    fix: "ask for subordinate ids and newuidmap, or for Linux 5.5 or later with seccomp",
  },
};

function fuseCheck({ apptainer }: LocalRuntimeOptions): Check {
  const lacking = [
    ...(canOpenFuse() ? [] : ["access to /dev/fuse"]),
    ...(findSquashfuse(apptainer?.command).length > 0 ? [] : ["squashfuse"]),
  ].join(" and ");
  if (!lacking) return { name: "FUSE", result: "ok", detail: "squashfs layers can be mounted in place" };
  return {
    name: "FUSE",
    result: "warning",
    detail: `without ${lacking}, each job unpacks its images`,
    fix: `ask the site for ${lacking}`,
  };
}

async function networkCheck(options: LocalRuntimeOptions): Promise<Check> {
  const name = "pod network";
  const { gap } = await probeNetwork(options);
  if (gap === undefined) return { name, result: "ok", detail: "each pod gets a network of its own" };
  const fix = "allow user and network namespaces (sysctl user.max_net_namespaces), and the kernel's veth module";
  return { name, result: "warning", detail: `pods share the machine's network, and reach no Service: ${gap}`, fix };
}

/** What the launcher is, and what this machine lacks for it. */
export async function launcherChecks({ name, hostSupport }: Launcher, options: LocalRuntimeOptions): Promise<Check[]> {
  const checks: Check[] = [{ name: "launcher", result: "ok", detail: SUMMARIES[name] }];
  const users = USERS[hostSupport?.ids ?? ""];
  if (users) checks.push({ name: "users", ...users });
  if (hostSupport?.canOverlay === false) {
    const detail = "without an overlay in user namespaces, each container unpacks its whole image";
    checks.push({ name: "overlay", result: "warning", detail, fix: "ask for Linux 5.11 or later" });
  } else if (name === "native" && options.inJob) checks.push(fuseCheck(options));
  if (hostSupport) {
    const detail = hostSupport.limitsCpu
      ? "cgroups hold each container's limits"
      : "no cgroup is delegated, so memory is watched and CPU limits do not hold";
    checks.push({ name: "limits", result: "ok", detail });
  }
  return name === "plain" ? checks : [...checks, await networkCheck(options)];
}
