import { eventually } from "@podferry/testkit";
import { expect, test } from "vitest";

const SHARING = { shareProcessNamespace: true };

/** `open` is for the native launcher. */
export function sharedProcessCases(open) {
  test.for([false, true])(
    "containers that share processes see each other, and nothing of the host (in a job: %s)",
    async (inJob, context) => {
      const rig = await open(context, { inJob }, SHARING);
      const first = await rig.startIdle("echo mine >/file; echo $$");
      const pid = Number.parseInt(await rig.log(first), 10);
      const script = `cat /proc/${pid}/root/file; ls /proc/1/root/ /proc/1/cwd/ 2>&1 | grep -c denied; wc -l </proc/1/mountinfo; kill ${pid}`;
      expect(await rig.run(script)).toMatchObject({ exitCode: 0, log: "mine\n2\n1\n" });
      expect([pid > 1, (await rig.wait(first)).exitCode]).toEqual([true, 143]);
    },
  );

  test("the end of one such container takes its other processes along, and no other's", async (context) => {
    const rig = await open(context, {}, SHARING);
    const watcher = await rig.startIdle("setsid sleep 771 & :", { security: { runAsUser: 1234 } });
    expect((await rig.run("setsid sleep 772 & until ps | grep -q '[s]leep 772$'; do sleep 0.1; done")).exitCode).toBe(
      0,
    );
    const seen = async () => (await rig.exec(watcher, "id -u; ps -o stat,args | grep -o '^Z\\|[s]leep 77.$'")).stdout;
    await eventually(async () => expect(await seen()).toBe("1234\nsleep 771\n"));
  });

  test("one such container's memory does not count towards another's limit", async (context) => {
    const rig = await open(context, {}, SHARING);
    const limited = { container: { resources: { limits: { memory: "50Mi" } } } };
    await rig.startIdle(
      "dd if=/dev/zero bs=100M count=1 2>/dev/null | { head -c 1 >/dev/null; : >/full; sleep 600; } & until [ -e /full ]; do sleep 0.1; done",
    );
    expect((await rig.run("sleep 1", limited)).exitCode).toBe(0);
    expect((await rig.run("dd if=/dev/zero of=/dev/null bs=200M", limited)).reason).toBe("OOMKilled");
  });

  test("a container with a target sees that one's processes and files, and leaves it running", async (context) => {
    const rig = await open(context);
    const target = await rig.startIdle("echo mine >/file");
    expect(await rig.run("cat /proc/1/root/file; test ! -e /file", { target })).toMatchObject({
      exitCode: 0,
      log: "mine\n",
    });
    expect((await rig.exec(target, "cat /file")).stdout).toBe("mine\n");
  });
}
