// Each rule of .dependency-cruiser.js, broken in a small repository of its own.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";

const CHECKOUT = join(import.meta.dirname, "../../..");
const WORKSPACES = [
  "packages/core",
  "packages/manifest",
  "packages/backend-docker",
  "packages/conformance",
  "tooling/lab",
  "tooling/e2e",
];
const FORMS = [
  'import { a } from "%";',
  'import type { A } from "%";',
  'export * from "%";',
  'import "%";',
  'await import("%");',
];
const CASES = [
  ["packages/core/src/engine/#.ts", "@podferry/manifest", "layout-of-core"],
  ["apps/virtual-node/src/#.ts", "@podferry/backend-docker", "layout-of-virtual-node"],
  ["apps/virtual-node/test/#.ts", "@podferry/backend-docker", "layout-of-virtual-node-tests"],
  ["apps/plugin-server/src/#.test.ts", "@podferry/e2e", "layout-of-plugin-server-tests"],
  ["packages/backend-docker/src/#.ts", "@podferry/conformance", "layout-of-backend-docker"],
  ["packages/new/src/#.ts", "@podferry/core", "workspace-without-a-row"],
  ["apps/cli/src/#.ts", "@podferry/lab", "tooling-is-not-shipped"],
  ["packages/interlink/src/#.ts", "../test/fake.ts", "tests-and-scripts-are-not-shipped"],
  ["packages/images/src/#.ts", "../../core/src/index.ts", "relative-import-out-of-a-workspace"],
  ["tooling/faults/src/#.ts", "../../lab/src/index.ts", "relative-import-out-of-a-workspace"],
  ["packages/launcher/src/#.ts", "@podferry/core/src/index.ts", "unresolvable"],
  ["packages/system/src/#.ts", "./index.ts", "import-cycle"],
  ["apps/cli/src/allowed-#.ts", "@podferry/backend-docker", undefined],
  ["packages/backend-docker/src/#.test.ts", "@podferry/conformance", undefined],
  ["packages/backend-docker/test/#.ts", "@podferry/lab", undefined],
  ["tooling/bench/src/#.ts", "@podferry/backend-docker", undefined],
];

const root = mkdtempSync(join(tmpdir(), "podferry-boundaries-"));
let modules;

function write(path, text) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text);
}

beforeAll(() => {
  mkdirSync(join(root, "node_modules/@podferry"), { recursive: true });
  for (const workspace of WORKSPACES) {
    write(`${workspace}/package.json`, '{ "exports": "./src/index.ts" }');
    write(`${workspace}/src/index.ts`, "");
    symlinkSync(join(root, workspace), join(root, "node_modules/@podferry", basename(workspace)));
  }
  write("packages/interlink/test/fake.ts", "");
  write("packages/system/src/index.ts", FORMS.map((_, n) => `import "./${n}.ts";`).join("\n"));
  for (const [file, specifier] of CASES) {
    for (const [n, form] of FORMS.entries()) write(file.replace("#", n), form.replace("%", specifier));
  }
  const args = ["-c", join(CHECKOUT, ".dependency-cruiser.js"), "-T", "json", "apps", "packages", "tooling"];
  const { stdout, stderr } = spawnSync(join(CHECKOUT, "node_modules/.bin/depcruise"), args, { cwd: root });
  expect(stderr.toString()).toBe("");
  modules = JSON.parse(stdout).modules;
});

afterAll(() => rmSync(root, { recursive: true }));

test.each(CASES)("%s importing %s breaks the rule %s", (file, _specifier, rule) => {
  for (const [n, form] of FORMS.entries()) {
    const [dependency] = modules.find(({ source }) => source === file.replace("#", n)).dependencies;
    expect(dependency.rules?.map(({ name }) => name).join(), form).toBe(rule);
  }
});
