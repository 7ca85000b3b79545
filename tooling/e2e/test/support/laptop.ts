import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { eventually, shell } from "@podferry/testkit";
import { PODFERRY_MAIN, RunningCommand } from "@podferry/testkit/run-command";
import { expect } from "vitest";

export const HOST_PROGRAMS = { annotations: { "podferry.io/host-programs": "true" } };
export const CLAIM = { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name: "out" } };

function templateOf(script, spec) {
  const container = shell("app", script, { volumeMounts: [{ name: "out", mountPath: "/out" }] });
  const volumes = [{ name: "out", persistentVolumeClaim: { claimName: "out" } }];
  return { restartPolicy: "Never", volumes, containers: [container], ...spec };
}

/** These two mount `CLAIM` at /out. */
export const podOf = (name, script, spec) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name, ...HOST_PROGRAMS },
  spec: templateOf(script, spec),
});

export const sweepOf = (name, script, spec, podSpec) => ({
  ...{ apiVersion: "batch/v1", kind: "Job", metadata: { name } },
  spec: {
    completionMode: "Indexed",
    ...spec,
    template: { metadata: HOST_PROGRAMS, spec: templateOf(script, podSpec) },
  },
});

/** A user's machine, with its own config, state and working directory. Its runs are deleted when the test ends. */
export function laptop({ onTestFinished }, config) {
  const dir = mkdtempSync(join(tmpdir(), "podferry-laptop-"));
  const env = { XDG_CONFIG_HOME: join(dir, "config"), XDG_STATE_HOME: join(dir, "state"), TERM: "xterm" };
  const configFile = join(dir, "config/podferry/config.yaml");
  const runsDir = join(dir, "state/podferry/runs");
  mkdirSync(join(dir, "config/podferry"), { recursive: true });
  if (config) writeFileSync(configFile, JSON.stringify(config));
  const start = (args, options) => new RunningCommand(args, { cwd: dir, env, ...options });
  const supervisors = () =>
    execFileSync("ps", ["-e", "-ww", "-o", "pid=,args="], { encoding: "utf8" })
      .split("\n")
      .flatMap((line) => (line.includes(` supervise ${runsDir}/`) ? Number.parseInt(line, 10) : []));
  const self = {
    ...{ dir, env, configFile, runsDir, start, supervisors },
    try: (...args) => start(args).ended,
    /** Its stdout, after exit 0. */
    async ok(...args) {
      const { exitCode, stdout, stderr } = await self.try(...args);
      expect(exitCode, stderr).toBe(0);
      return stdout;
    },
    get: async (...args) => JSON.parse(await self.ok("get", ...args, "-o", "json")),
    running: (name) => eventually(async () => expect((await self.get(name)).status.phase).toBe("Running")),
    read: (path) => readFileSync(join(dir, path), "utf8"),
    file(...objects) {
      const name = `${objects[0].metadata.name}.json`;
      writeFileSync(join(dir, name), JSON.stringify({ apiVersion: "v1", kind: "List", items: [...objects, CLAIM] }));
      return name;
    },
    detach: (...objects) => self.ok("run", self.file(...objects), "--detach"),
    /** Killing the result closes the terminal. */
    inTerminal: (line, options) =>
      start([], {
        program: [
          "script",
          "-qefc",
          line.replace(/^podferry /, `exec ${process.execPath} ${PODFERRY_MAIN} `),
          "/dev/null",
        ],
        input: null,
        ...options,
      }),
    /** As when its battery runs out. */
    async loseSupervisors() {
      for (const pid of supervisors()) process.kill(pid, "SIGKILL");
      await eventually(() => expect(supervisors()).toEqual([]));
    },
    runsLeft: () => readdirSync(runsDir),
  };
  onTestFinished(async () => {
    await self.try("delete", "--all", "--force");
    await eventually(() => expect(supervisors()).toEqual([]));
    rmSync(dir, { recursive: true, force: true });
  });
  return self;
}
