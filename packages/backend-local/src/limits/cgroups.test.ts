import fc from "fast-check";
import { expect, test } from "vitest";
import { parseMountInfo } from "../processes/mount-table.ts";
import { locateCgroup } from "./cgroups.ts";

const UNIFIED = "30 24 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate";
const HYBRID = `31 24 0:27 /pod /sys/fs/c\\040group/memory rw - cgroup cgroup rw,memory
32 24 0:28 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct`;

test.each([
  ["memory", "0::/job.scope\n", UNIFIED, { dir: "/sys/fs/cgroup/job.scope", version: 2 }],
  ["memory", "0::/job.scope/podferry\n", UNIFIED, { dir: "/sys/fs/cgroup/job.scope", version: 2 }],
  ["memory", "4:memory:/pod/a:b\n0::/\n", HYBRID, { dir: "/sys/fs/c group/memory/a:b", version: 1 }],
  ["cpu", "3:cpuset:/x\n2:cpu,cpuacct:/y\n", HYBRID, { dir: "/sys/fs/cgroup/cpu,cpuacct/y", version: 1 }],
  ["memory", "4:memory:/elsewhere\n", HYBRID, undefined],
  ["memory", "", UNIFIED, undefined],
])("the %s cgroup of %j", (controller, membership, mounts, expected) => {
  expect(locateCgroup(controller, membership, parseMountInfo(mounts))).toEqual(expected);
});

test("a mount point comes back as it was before the kernel escaped it", () => {
  const property = fc.property(
    fc.string({ unit: fc.constantFrom("a", " ", "\\", "-", "\n", "\t", "0", "4") }),
    (name) => {
      const escaped = name.replace(
        /[ \\\n\t]/g,
        (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`,
      );
      expect(parseMountInfo(`1 0 0:1 / /${escaped} rw - ext4 /dev/a rw\n`).map(({ point }) => point)).toEqual([
        `/${name}`,
      ]);
    },
  );
  fc.assert(property, { seed: 1 });
});
