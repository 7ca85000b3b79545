import { chmodSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { SandboxSpec } from "@podferry/core";
import { mergeResolvConf } from "@podferry/core/resolve";
import { readTextIfPresent } from "@podferry/system/files";
import { currentBoot } from "../processes/process-table.ts";
import { hostsFile } from "./hosts-file.ts";

const BOOT_FILE = "boot";

/** A sandbox is only files, and lasts until the machine restarts. */
export function prepareSandbox(spec: SandboxSpec, ip: string, withNameFiles: boolean): void {
  const write = (name: string, text: string): void => {
    writeFileSync(join(spec.dir, name), text);
    // Whatever the umask, a container's user must read it.
    chmodSync(join(spec.dir, name), 0o644);
  };
  if (readTextIfPresent(join(spec.dir, BOOT_FILE)) === currentBoot()) return;
  if (withNameFiles) {
    write("hosts", hostsFile(spec, ip, readTextIfPresent("/etc/hosts") ?? ""));
    write("resolv.conf", mergeResolvConf(readTextIfPresent("/etc/resolv.conf") ?? "", spec.pod.spec));
    write("hostname", `${spec.hostname}\n`);
  }
  write(`${BOOT_FILE}.new`, currentBoot());
  renameSync(join(spec.dir, `${BOOT_FILE}.new`), join(spec.dir, BOOT_FILE));
}

export function predatesBoot(sandboxDir: string): boolean {
  const boot = readTextIfPresent(join(sandboxDir, BOOT_FILE));
  return boot !== undefined && boot !== currentBoot();
}
