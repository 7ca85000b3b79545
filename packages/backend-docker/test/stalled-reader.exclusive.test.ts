import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { labAvailable, startLab } from "@podferry/lab";
import { expect, onTestFinished, test } from "vitest";
import { createPod, openNode, sh, UNTIL_STOPPED } from "./harness.ts";

// Docker discards what it has not sent two seconds after the exit, so this needs a daemon that gets some of the CPU.
test.runIf(labAvailable("a stalled reader", "docker"))(
  "a reader that stalls loses none of an exec's output",
  async () => {
    const node = await openNode({ host: (await startLab("docker"))("DOCKER_HOST") });
    onTestFinished(() => node.close());
    const pod = await createPod(node, { containers: [sh(`echo up; ${UNTIL_STOPPED}`)] });
    await pod.prints("up");
    // Some size lets the command exit while its last bytes are still stuck behind the daemon's buffers.
    const sizes = Array.from({ length: 12 }, (_, index) => 1_200_000 + index * 40_000);
    const read = async (size) => {
      const command = ["head", "-c", String(size), "/dev/zero"];
      const session = await node.provider.exec(pod.target(), command, { stdin: false, tty: false });
      await sleep(4000);
      return (await buffer(session.stdout)).length;
    };
    expect(await Promise.all(sizes.map(read))).toEqual(sizes);
  },
);
