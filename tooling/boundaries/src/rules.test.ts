import { expect, test } from "vitest";
import { violations } from "./rules.ts";

const forms = (specifier) => [
  `import { a } from "${specifier}";`,
  `import type {\n  A,\n  B,\n} from "${specifier}";`,
  `export * from "${specifier}";`,
  `import "${specifier}";`,
  `const a = await import(${JSON.stringify(specifier)});`,
];

test.each([
  ["packages/core/src/a.ts", "@podferry/backend-local", "packages/core may import no other workspace"],
  ["apps/virtual-node/src/a.ts", "@podferry/backend-docker/config", "apps/virtual-node may import core"],
  ["apps/virtual-node/test/a.test.ts", "@podferry/backend-docker", "apps/virtual-node may import core"],
  ["packages/backend-docker/src/a.ts", "@podferry/conformance", "packages/backend-docker may import core"],
  ["packages/new/src/a.ts", "@podferry/core", "packages/new may import no other workspace"],
  ["apps/cli/src/a.ts", "@podferry/lab", "tooling is not shipped"],
  ["packages/interlink/src/a.ts", "../../core/src/index.ts", "it lies outside packages/interlink/src/"],
  ["packages/interlink/src/a.ts", "../test/fake.ts", "it lies outside packages/interlink/src/"],
])("%s cannot import %s", (file, specifier, why) => {
  for (const form of forms(specifier)) {
    expect(violations(file, `// first\n${form}`)).toEqual([`${file}:2: cannot import ${specifier}: ${why}`]);
  }
});

test.each([
  ["apps/plugin-server/src/a.ts", "@podferry/interlink"],
  ["apps/cli/src/a.ts", "@podferry/backend-batch"],
  ["packages/backend-docker/test/support.ts", "@podferry/lab"],
  ["packages/backend-docker/src/a.test.ts", "@podferry/conformance"],
  ["packages/core/src/host/a.ts", "../engine/b.ts"],
  ["tooling/bench/src/a.ts", "@podferry/backend-local"],
])("%s can import %s", (file, specifier) => {
  expect(violations(file, forms(specifier).join("\n"))).toEqual([]);
});
