export { Cluster, unlessAbsent } from "./cluster.ts";
export { eventually } from "./eventually.ts";
export { NodeProcess, PODFERRY_MAIN } from "./node-process.ts";
export { type CommandOptions, RunningCommand } from "./run-command.ts";
export { runProgram, tryProgram } from "./run-program.ts";
export { shell, TestNamespace } from "./test-namespace.ts";
export { startNode, TestNode, type TestNodeOptions } from "./test-node.ts";
