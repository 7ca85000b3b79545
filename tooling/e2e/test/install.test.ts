// Each way of getting podferry, from a repository that holds this checkout's files and nothing built.

import { execFileSync, spawnSync } from "node:child_process";
import {
  chmodSync,
  chownSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { canRun, labAvailable, labLogin, startLab } from "@podferry/lab";
import { IS_FULL_MATRIX, inFullMatrix } from "@podferry/testkit/matrix";
import { RunningCommand } from "@podferry/testkit/run-command";
import { afterAll, beforeAll, describe, expect, test } from "vitest";

const CHECKOUT = fileURLToPath(new URL("../../../", import.meta.url));
const NOBODY = 65534;
const SLOW = { timeout: 900_000 };

const root = mkdtempSync(join(tmpdir(), "podferry-install-"));
const repository = join(root, "podferry");
const project = join(root, "project");
const installed = join(project, "node_modules/podferry");

/** What the package manager that runs these tests has added is hidden, pnpm itself included. */
const env = {
  ...Object.fromEntries(
    Object.keys(process.env)
      .filter((name) => /^(npm_(?!config_(registry|cache))|VITEST|NODE_PATH)/.test(name))
      .map((name) => [name, undefined]),
  ),
  PATH: process.env.PATH.split(delimiter)
    .filter((dir) => !dir.includes("node_modules"))
    .join(delimiter),
  XDG_CACHE_HOME: join(root, "cache"),
  XDG_STATE_HOME: join(root, "state"),
  // Only the first way compiles from nothing.
  TURBO_CACHE_DIR: join(root, "turbo"),
};

async function succeed(cwd, ...program) {
  const result = await new RunningCommand([], { program, cwd, env }).ended;
  expect(result.exitCode, `${program.join(" ")}\n${result.stdout}${result.stderr}`).toBe(0);
  return result;
}

async function expectExampleToRun(cwd, packageDir, ...program) {
  const result = await succeed(cwd, ...program, "run", join(packageDir, "examples/hello-world.yaml"), "-o", "json");
  expect(JSON.parse(result.stdout).status.phase).toBe("Succeeded");
  expect(result.stderr).toContain("[english] Hello, world");
  return result;
}

let installingNode24;
async function node24() {
  const prefix = join(root, "node24");
  installingNode24 ??= succeed(root, "micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", "nodejs=24");
  return installingNode24.then(() => join(prefix, "bin/node"));
}

const lacking = (...programs) =>
  programs.filter((name) => spawnSync("sh", ["-c", 'command -v "$0"', name]).status !== 0);

beforeAll(async () => {
  chmodSync(root, 0o755);
  const files = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: CHECKOUT,
  });
  for (const file of files
    .toString()
    .split("\0")
    .filter((name) => name && existsSync(join(CHECKOUT, name)))) {
    cpSync(join(CHECKOUT, file), join(repository, file));
  }
  await succeed(
    repository,
    "sh",
    "-c",
    "git init -q && git add -A && git -c user.name=test -c user.email=test@example.org commit -qm all",
  );
});

afterAll(() => rmSync(root, { recursive: true }), SLOW.timeout);

// The test run itself began with that set-up, from nothing.
test.runIf(IS_FULL_MATRIX)("./podferry sets itself up, once", SLOW, async () => {
  const first = await expectExampleToRun(repository, ".", "./podferry");
  const second = await expectExampleToRun(root, repository, join(repository, "podferry"));
  expect([first, second].map(({ stderr }) => stderr.includes("podferry: building"))).toEqual([true, false]);
  expect((await succeed(repository, "git", "status", "--porcelain")).stdout).toBe("");
});

test("./podferry runs what the checkout has built", () => expectExampleToRun(CHECKOUT, ".", "./podferry"));

describe.concurrent("installed", () => {
  beforeAll(async () => {
    // npm builds before it packs, and pnpm packs what is built.
    const [from, packer] = IS_FULL_MATRIX ? [repository, "npm"] : [CHECKOUT, ".tools/node_modules/.bin/pnpm"];
    await succeed(from, packer, "pack", "--pack-destination", root);
    cpSync(join(repository, "examples/backend"), project, { recursive: true });
    const tarball = readdirSync(root).find((name) => name.endsWith(".tgz"));
    await succeed(project, "npm", "install", "--no-audit", "--prefer-offline", "--save-dev", join(root, tarball));
  }, SLOW.timeout);

  test("from a tarball, it runs the example", async () => {
    await expectExampleToRun(project, installed, "node_modules/.bin/podferry");
    expect(existsSync(join(installed, "apps/cli/dist/job-runner.cjs"))).toBe(true);
  });

  const compilers = ["x86_64", "aarch64"].map((architecture) => `${architecture}-linux-gnu-gcc`);
  test.runIf(canRun("a package for both architectures", lacking(...compilers)))("it carries both launchers", () => {
    const ELF_MACHINE_AT = 18;
    const machineOf = (architecture) =>
      readFileSync(join(installed, `apps/cli/dist/podferry-launcher-${architecture}`)).readUInt16LE(ELF_MACHINE_AT);
    expect(["x86_64", "aarch64"].map(machineOf)).toEqual([62, 183]);
  });

  test("without a launcher, the example still runs, and a pod that needs its image is refused", async () => {
    const bare = join(root, "no-compiler");
    cpSync(installed, bare, { recursive: true, filter: (path) => !path.includes("podferry-launcher-") });
    const program = [process.execPath, join(bare, "apps/cli/dist/main.js")];
    await expectExampleToRun(root, bare, ...program);
    const input = readFileSync(join(bare, "examples/hello-world.yaml"), "utf8").replace('"true"', '"false"');
    const { exitCode, stderr } = await new RunningCommand(["run", "-"], { program, env, input }).ended;
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/launcher has not been built.*install gcc/)]);
  });

  test.runIf(IS_FULL_MATRIX)("from a git URL, it runs the example", SLOW, async () => {
    const dir = join(root, "from-git");
    mkdirSync(dir);
    writeFileSync(join(dir, "package.json"), "{}");
    await succeed(dir, "npm", "install", "--no-audit", "--prefer-offline", `git+file://${repository}`);
    await expectExampleToRun(dir, "node_modules/podferry", "node_modules/.bin/podferry");
  });

  test("the backend template compiles, passes the conformance suite and runs the example", SLOW, async () => {
    const { stdout } = await succeed(project, "env", "NO_COLOR=1", "npm", "test");
    expect(Number(/Tests +(\d+) passed \| \d+ skipped/.exec(stdout)?.[1])).toBeGreaterThan(15);
    const { exitCode } = await new RunningCommand(["run", "--backend", ".", `${installed}/examples/hello-world.yaml`], {
      program: ["node_modules/.bin/podferry"],
      cwd: project,
      env,
    }).ended;
    expect(exitCode).toBe(0);
  });

  test("a backend's own setup error is shown with its fix, and without a stack trace", async () => {
    const source = [
      'import { SetupError } from "podferry/backend";',
      'export default { apiVersion: 1, name: "unfit", open() { throw new SetupError("no licence", "get one"); } };',
    ];
    writeFileSync(join(project, "unfit.js"), source.join("\n"));
    const args = ["run", "--backend", "./unfit.js", `${installed}/examples/hello-world.yaml`];
    const result = await new RunningCommand(args, { program: ["node_modules/.bin/podferry"], cwd: project, env }).ended;
    expect(result).toMatchObject({ exitCode: 2, stderr: "podferry: no licence\n  fix: get one\n" });
  });

  test("the public types are real, and no other module is public", async () => {
    const source = [
      'import type { Pod } from "podferry/backend";',
      'import { describeBackend } from "podferry/conformance";',
      "export const name: number = ({} as Pod).spec.containers[0].name;",
      "describeBackend({});",
      'import {} from "podferry/apps/cli/dist/public/backend.js";',
    ];
    writeFileSync(join(project, "wrong.ts"), source.join("\n"));
    const options = ["--ignoreConfig", "--noEmit", "--strict", "--module", "nodenext", "--types", "node", "wrong.ts"];
    const { stdout } = await new RunningCommand(options, { program: ["node_modules/.bin/tsc"], cwd: project, env })
      .ended;
    expect(stdout.match(/^\S+\(\d+/gm)).toEqual(["wrong.ts(3", "wrong.ts(4", "wrong.ts(5"]);
  });

  test.runIf(canRun("Node 24", lacking("micromamba")))("it runs on Node 24", SLOW, async () => {
    const node = await node24();
    expect((await succeed(root, node, "--version")).stdout).toMatch(/^v24\./);
    await expectExampleToRun(project, installed, node, "node_modules/.bin/podferry");
    // Outside node_modules, as in the image: within it, Node keeps deprecation warnings to itself.
    const libraries = readdirSync(join(CHECKOUT, "apps/cli/dist")).filter((name) => name.startsWith("library-"));
    expect(libraries).toContain("library-client-node.cjs");
    // The certificate library needs this loaded first, as the daemon does.
    const polyfill = ["--require", "./apps/virtual-node/node_modules/reflect-metadata"];
    for (const name of libraries)
      expect((await succeed(CHECKOUT, node, ...polyfill, `apps/cli/dist/${name}`)).stderr, name).toBe("");
  });

  test.runIf(IS_FULL_MATRIX && labAvailable("Node 24 in a job", "slurm"))(
    "it submits a job from Node 24",
    SLOW,
    async () => {
      const node = await node24();
      // This build needs its libraries, so a copy of it would not run at the site.
      const lab = await startLab("slurm");
      const backend = {
        type: "slurm",
        ssh: labLogin(lab),
        workDir: `${lab("LAB_SSH_WORKDIR")}/podferry`,
        launcher: "plain",
      };
      writeFileSync(join(root, "slurm.json"), JSON.stringify({ backend }));
      const args = ["run", "--config", "slurm.json", join(installed, "examples/hello-world.yaml")];
      expect((await succeed(root, node, join(project, "node_modules/.bin/podferry"), ...args)).stderr).toContain(
        "submitted as job",
      );
    },
  );

  const isAble = canRun("an ordinary user's launchers", lacking("bwrap"));
  test.runIf(isAble).each(["bubblewrap", ...inFullMatrix("plain")])(
    "an ordinary user runs both examples with the %s launcher",
    async (launcher) => {
      const uid = process.getuid() === 0 ? NOBODY : undefined;
      const cwd = join(root, launcher);
      mkdirSync(cwd);
      if (uid !== undefined) chownSync(cwd, uid, uid);
      writeFileSync(join(cwd, "config.yaml"), `{ stateDir: state, backend: { launcher: ${launcher} } }`);
      const program = [join(project, "node_modules/.bin/podferry"), "run", "--config", "config.yaml"];
      for (const [example, expected] of [
        ["hello-world", 0],
        ["one-container-fails", 1],
      ]) {
        const { exitCode, stderr } = await new RunningCommand([`${installed}/examples/${example}.yaml`], {
          program,
          cwd,
          env,
          uid,
        }).ended;
        expect(stderr).toContain("[second] second init container");
        expect(exitCode).toBe(expected);
      }
    },
  );
});
