import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pinnedMount } from "./pins.ts";

/** What holds under the launchers that have namespaces. */
export function isolationCases(open, { capabilities = "0000000000000000" } = {}) {
  test("the command is PID 1, with no more than its capabilities, and exec joins it", async (context) => {
    const rig = await open(context);
    const ref = await rig.startIdle("echo $$; grep CapEff /proc/self/status; trap 'exit 2' TERM");
    expect(await rig.log(ref)).toBe(`1\nCapEff:\t${capabilities}\nup\n`);
    expect((await rig.exec(ref, "grep CapEff /proc/self/status; hostname")).stdout).toBe(
      `CapEff:\t${capabilities}\nthe-pod\n`,
    );
    await rig.exec(ref, "kill 1");
    expect(await rig.wait(ref)).toMatchObject({ exitCode: 2 });
  });

  test("volumes mount anywhere, nest, can be read-only, and leave the host as it was", async (context) => {
    const rig = await open(context);
    const [outer, inner] = [rig.volume("/etc/con,fig", true), rig.volume("/etc/con,fig/inner")];
    const system = [rig.volume("/usr/share/podferry-test/html"), rig.volume("/var/run/secrets/x")];
    const message = { source: join(rig.stateDir, "message"), target: "/dev/termination-log", readOnly: false };
    writeFileSync(message.source, "");
    mkdirSync(join(outer.source, "inner"));
    const written = [inner, ...system];
    const script = `touch /etc/con,fig/no 2>/dev/null && exit 1
      echo bye >/dev/termination-log; pwd; touch ${written.map(({ target }) => `${target}/yes`).join(" ")}`;
    const settings = { mounts: [outer, ...written, message], container: { workingDir: "/made/for/it" } };
    expect(await rig.run(script, settings)).toMatchObject({ exitCode: 0, log: "/made/for/it\n" });
    expect(written.map(({ source }) => existsSync(join(source, "yes")))).toEqual([true, true, true]);
    expect(readFileSync(message.source, "utf8")).toBe("bye\n");
    expect(["/usr/share/podferry-test", "/made"].filter(existsSync)).toEqual([]);
  });

  test("a path that is swapped for a link after its check never mounts what the link names", async (context) => {
    const rig = await open(context);
    const [dir, file] = [
      pinnedMount(context, rig, "/dir"),
      pinnedMount(context, rig, "/file", { readOnly: true, isFile: true }),
    ];
    const script = "cat /dir/file /file; touch /dir/new; touch /file 2>/dev/null || ls -d /proc/1/fd/1? 2>/dev/null; :";
    expect((await rig.run(script, { mounts: [dir, file] })).log).toBe("checked\nchecked\n");
    expect(existsSync(join(dir.source, "new"))).toBe(true);
    for (const mount of [dir, file]) {
      mount.swap();
      const spec = rig.spec("cat /dir/file /file 2>/dev/null", { mounts: [mount] });
      const { outcome, message } = await rig.runtime.start(spec);
      // bubblewrap finds it where it has been moved to.
      if (outcome === "started") await rig.wait(spec.ref);
      expect(message ?? (await rig.log(spec.ref))).toMatch(/^checked\n$|replaced after it was checked/);
    }
  });

  test("in a job, memory volumes are mounted in no namespace but the job's", async (context) => {
    const rig = await open(context, {}, { inJob: true });
    const [source, secret] = [join(rig.runtime.memoryDir, "secret"), crypto.randomUUID()];
    mkdirSync(source);
    writeFileSync(join(source, "key"), "old");
    const settings = {
      mounts: [{ source, target: "/secret", readOnly: true }, pinnedMount(context, rig, "/dir")],
      env: { KEY: secret },
    };
    const ref = await rig.startIdle("cat /secret/key /dir/file; stat -fc %T /secret", settings);
    writeFileSync(join(source, "key"), secret);
    expect([await rig.log(ref), (await rig.exec(ref, "cat /secret/key; echo $KEY")).stdout]).toEqual([
      "oldchecked\ntmpfs\nup\n",
      `${secret}${secret}\n`,
    ]);
    expect(spawnSync("grep", ["-rlF", "-Dskip", secret, rig.stateDir]).stdout.toString()).toBe("");
  });

  test("the root is private and writable, /tmp is on disk, and the host's files are out of sight", async (context) => {
    const rig = await open(context);
    const script = `set -e; touch /mine /tmp/mine /dev/shm/ours "$HOME/mine"; head -c 70000000 /dev/zero >/tmp/big
      test ! -e "$STATE"; test ! -e "$SOURCE"; test ! -e /etc/shadow`;
    const env = { STATE: rig.stateDir, SOURCE: import.meta.filename };
    expect(await rig.run(script, { env })).toMatchObject({ exitCode: 0, log: "" });
    expect(spawnSync("find", [rig.sandbox.dir, "-name", "big", "-printf", "%s"]).stdout.toString()).toBe("70000000");
    expect(await rig.run("ls /dev/shm /tmp; test ! -e /mine")).toMatchObject({
      exitCode: 0,
      log: "/dev/shm:\nours\n\n/tmp:\n",
    });
    const sealed = await rig.run("touch /x || touch /tmp/x", { security: { readOnlyRootFilesystem: true } });
    expect(sealed.log.match(/Read-only file system/g)).toHaveLength(2);
  });

  test("hostAliases and dnsConfig reach the container", async (context) => {
    const rig = await open(context, {
      hostAliases: [{ ip: "192.0.2.7", hostnames: ["a.test", "b.test"] }],
      dnsPolicy: "None",
      dnsConfig: { nameservers: ["192.0.2.53"], searches: ["test"], options: [{ name: "ndots", value: "2" }] },
    });
    expect((await rig.run("grep b.test /etc/hosts; cat /etc/hostname /etc/resolv.conf")).log).toBe(
      "192.0.2.7\ta.test\tb.test\nthe-pod\nsearch test\nnameserver 192.0.2.53\noptions ndots:2\n",
    );
  });

  test("a pod's LD_PRELOAD reaches its own processes and no launcher", async (context) => {
    const rig = await open(context);
    const ref = await rig.start(["busybox", "sh", "-c", "echo $LD_PRELOAD; exec busybox sleep 1000"], {
      env: { LD_PRELOAD: "/absent.so" },
    });
    await rig.untilLogged(ref, "/absent.so");
    // busybox is static, so a loader's complaint could only be a launcher's.
    expect(await rig.log(ref)).toBe("/absent.so\n");
    expect(await rig.exec(ref, ["busybox", "true"])).toEqual({ stdout: "", stderr: "", exitCode: 0 });
  });
}
