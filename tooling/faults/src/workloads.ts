import type { Container, PodSpec } from "@podferry/core";
import { shell } from "@podferry/testkit/pods";
import type { Dice } from "./dice.ts";

export const SECRET_NAME = "fault-secret";

export interface Workload {
  readonly name: string;
  readonly spec: PodSpec;
  readonly phase: "Succeeded" | "Failed";
  /** By container. One with no exit code may end with any, or must never start. */
  readonly expected: Readonly<Record<string, { readonly starts: number; readonly exitCode?: number }>>;
}

type Shape = Pick<Workload, "phase" | "expected"> & Pick<PodSpec, "initContainers" | "containers" | "restartPolicy">;

const once = (exitCode?: number): Workload["expected"][string] => ({ starts: 1, exitCode });

function shapeOf(dice: Dice, step: (name: string, then: string, more?: object) => Container): Shape {
  const exits = (name: string, code: number | string): Container =>
    step(name, `sleep ${dice.below(25) / 10}; exit ${code}`);
  const code = 1 + dice.below(100);
  switch (dice.pick(["succeeds", "app fails", "init fails", "retries", "sidecar"] as const)) {
    case "succeeds":
      return {
        initContainers: [exits("init", 0)],
        containers: [exits("a", 0), exits("b", 0)],
        phase: "Succeeded",
        expected: { init: once(0), a: once(0), b: once(0) },
      };
    case "app fails":
      return {
        containers: [exits("a", code), exits("b", 0)],
        phase: "Failed",
        expected: { a: once(code), b: once(0) },
      };
    case "init fails":
      return {
        initContainers: [exits("init", code)],
        containers: [exits("a", 0)],
        phase: "Failed",
        expected: { init: once(code), a: { starts: 0 } },
      };
    case "retries":
      return {
        restartPolicy: "OnFailure",
        containers: [step("a", `test "$(wc -l <"$LEDGER")" -ge 2`)],
        phase: "Succeeded",
        expected: { a: { starts: 2, exitCode: 0 } },
      };
    case "sidecar":
      return {
        initContainers: [
          step("side", "trap 'exit 7' TERM; while :; do sleep 1 & wait; done", { restartPolicy: "Always" }),
        ],
        containers: [exits("a", 0)],
        phase: "Succeeded",
        expected: { side: once(), a: once(0) },
      };
  }
}

/** Each container first adds a line to its own file in `ledgerDir`, which no fault touches. `tag` marks its process. */
export function workloadOf(name: string, dice: Dice, ledgerDir: string, tag: string): Workload {
  const step = (container: string, then: string, more: object = {}): Container =>
    shell(container, `echo ${tag} >>"$LEDGER"; test "$(cat /secret/key)" = "$KEY" || exit 111; ${then}`, {
      env: [
        { name: "LEDGER", value: `/ledger/${name}.${container}` },
        { name: "KEY", valueFrom: { secretKeyRef: { name: SECRET_NAME, key: "key" } } },
      ],
      volumeMounts: [
        { name: "ledger", mountPath: "/ledger" },
        { name: "secret", mountPath: "/secret" },
      ],
      ...more,
    });
  const { phase, expected, ...spec } = shapeOf(dice, step);
  const volumes = [
    { name: "ledger", hostPath: { path: ledgerDir } },
    { name: "secret", secret: { secretName: SECRET_NAME } },
  ];
  return { name, phase, expected, spec: { ...spec, volumes } };
}
