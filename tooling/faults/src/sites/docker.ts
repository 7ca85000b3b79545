import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runProgram } from "@podferry/testkit/run-program";
import type { Ground, Site } from "./site.ts";

const SCRIPT = fileURLToPath(new URL("../../../lab/docker.sh", import.meta.url));
/** By cgroup, since Docker can lose track of a container's processes. */
const CONTAINED_PROCESSES = `for file in $(grep -ls /podferry-lab- /proc/[0-9]*/cgroup); do
  tr '\\0\\n' ' ' <"\${file%cgroup}cmdline"; echo
done`;

/** A daemon of its own, since it is restarted, and since it sees only the mounts that were made before it started. */
export async function dockerSite({ dir }: Ground): Promise<Site> {
  const labDir = `${process.env.LAB_DIR ?? "/var/tmp/podferry-lab"}/faults`;
  const lab = (...args: string[]): Promise<string> => runProgram("env", [`LAB_DIR=${labDir}`, SCRIPT, ...args]);
  const host = `unix://${labDir}/docker/docker.sock`;
  await lab("down");
  await lab("up");
  return {
    backend: { type: "docker", host, sandboxImage: "busybox:1.36" },
    ledgerDir: join(dir, "ledger"),
    remoteDirs: () => [],
    faults: {
      "restart Docker": async (meanwhile) => {
        await lab("stop-daemon");
        await meanwhile();
        await lab("start-daemon");
      },
    },
    async leftovers(uids) {
      const names = await runProgram("/usr/bin/docker", ["--host", host, "ps", "--all", "--format", "{{.Names}}"]);
      const processes = (await lab("run", "sh", "-c", CONTAINED_PROCESSES)).split("\n").filter(Boolean);
      return [...names.split("\n").filter((name) => uids.some((uid) => name.includes(uid))), ...processes];
    },
    close: async () => void (await lab("down")),
  };
}
