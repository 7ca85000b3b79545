// `./podferry run` of one container that exits at once, beside a Node process that does nothing.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { compare, elapsedMs } from "./measure.ts";

const PODFERRY = fileURLToPath(new URL("../../../podferry", import.meta.url));
const POD = `apiVersion: v1
kind: Pod
metadata:
  name: instant
  annotations: { podferry.io/host-programs: "true" }
spec:
  restartPolicy: Never
  containers:
    - name: app
      image: busybox:1.36
      command: [echo, hello]
`;

const dir = mkdtempSync(join(tmpdir(), "podferry-bench-"));
// Reading extra certificates would slow every Node process, and so flatter the ratio.
const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, XDG_STATE_HOME: dir, XDG_CACHE_HOME: dir };
const timed = (program: string, ...args: string[]): Promise<number> =>
  elapsedMs(() => promisify(execFile)(program, args, { env }));

writeFileSync(join(dir, "pod.yaml"), POD);
try {
  await compare({
    work: "podferry run of one instant container",
    ours: { name: "./podferry run", run: () => timed(PODFERRY, "run", join(dir, "pod.yaml")) },
    beside: { name: "node -e 0", run: () => timed("node", "-e", "0") },
    target: 6,
    rounds: 40,
  });
} finally {
  rmSync(dir, { recursive: true });
}
