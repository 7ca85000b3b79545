// Who may import whom: pnpm boundaries. Type-only and dynamic imports count too.
const KIT = ["system", "core", "provider-kit", "transport", "logs"];

/** A new workspace under apps/ or packages/ needs a row. apps/cli has none: it alone knows which backends exist. */
const MAY_IMPORT = {
  system: [],
  core: ["system"],
  manifest: ["system", "core"],
  transport: ["system", "core"],
  logs: ["system", "core", "transport"],
  "provider-kit": ["system", "core", "logs"],
  launcher: ["system", "core"],
  images: ["system", "core", "launcher"],
  network: ["system", "core", "transport", "launcher"],
  "backend-local": [...KIT, "images", "launcher", "network"],
  "backend-docker": [...KIT, "launcher", "network"],
  "backend-batch": [...KIT, "images", "launcher", "network", "job-runner"],
  "job-runner": [...KIT, "images", "launcher", "backend-local"],
  interlink: KIT,
  conformance: [...KIT, "manifest"],
  "virtual-node": [...KIT, "network"],
  "plugin-server": [...KIT, "manifest", "interlink"],
};
const FOR_TESTS = ["lab", "testkit", "conformance", "manifest"];

const WORKSPACE = "^(?:apps|packages|tooling)/";
const PRODUCT = "^(?:apps|packages)/";
const TEST = "\\.test\\.ts$";
const anyOf = (names) => `${WORKSPACE}(?:${names.join("|")})/`;
const shipped = (name) => ({ path: `${PRODUCT}${name}/src/`, pathNot: TEST });

const rules = [
  ...Object.entries(MAY_IMPORT).flatMap(([name, allowed]) => [
    {
      name: `layout-of-${name}`,
      comment: `${name} may import ${allowed.join(", ") || "no other workspace"}.`,
      from: shipped(name),
      to: { path: PRODUCT, pathNot: anyOf([name, ...allowed]) },
    },
    {
      name: `layout-of-${name}-tests`,
      comment: `Tests and scripts may import what their workspace may, and ${FOR_TESTS.join(", ")}.`,
      from: { path: [`${PRODUCT}${name}/(?!src/)`, `${PRODUCT}${name}/.*${TEST}`] },
      to: { path: WORKSPACE, pathNot: anyOf([name, ...allowed, ...FOR_TESTS]) },
    },
  ]),
  {
    name: "workspace-without-a-row",
    comment: "Say in .dependency-cruiser.js what this workspace may import.",
    from: { path: `(${PRODUCT}[^/]+/)`, pathNot: anyOf([...Object.keys(MAY_IMPORT), "cli"]) },
    to: { path: WORKSPACE, pathNot: "^$1" },
  },
  { name: "tooling-is-not-shipped", from: shipped("[^/]+"), to: { path: "^tooling/" } },
  {
    name: "tests-and-scripts-are-not-shipped",
    from: shipped("[^/]+"),
    to: { path: [`${PRODUCT}[^/]+/(?!src/)`, TEST] },
  },
  {
    name: "relative-import-out-of-a-workspace",
    comment: "Import it by its package name.",
    from: { path: `(${WORKSPACE}[^/]+/)` },
    to: { dependencyTypes: ["local"], pathNot: "^$1" },
  },
  {
    name: "unresolvable",
    comment: "Is it in this workspace's package.json, and among the other's exports?",
    from: {},
    to: { couldNotResolve: true },
  },
  { name: "import-cycle", from: {}, to: { circular: true } },
];

export default {
  forbidden: rules.map((rule) => ({ severity: "error", ...rule })),
  options: {
    parser: "swc",
    doNotFollow: `node_modules|${WORKSPACE}[^/]+/(?:lib|dist)/`,
    skipAnalysisNotInRules: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["node", "import"] },
  },
};
