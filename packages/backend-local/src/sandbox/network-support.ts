import { messageOf } from "@podferry/core";
import { holdPlan, type Step } from "@podferry/launcher";
import { privateAddressOf } from "@podferry/network/addresses";
import { namespaceSteps } from "@podferry/network/holder";
import type { LocalRuntimeOptions } from "../options.ts";
import { launcherIfBuilt, parentChoices } from "../rootless/parent-namespace.ts";

export type NetworkSupport =
  /** `enter` takes a launcher to where it may make a network. */
  { readonly launcher: string; readonly enter: readonly Step[]; readonly gap?: undefined } | { readonly gap: string };

/** Found out once, so that a failure later on fails the sandbox, and never puts a pod on the machine's network. */
export async function probeNetwork(options: LocalRuntimeOptions): Promise<NetworkSupport> {
  const launcher = launcherIfBuilt(options);
  if (!launcher) return { gap: "podferry's launcher has not been built" };
  let gap = "";
  for (const enter of options.memory ? [options.memory.enter] : parentChoices(options)) {
    try {
      (await holdPlan(launcher, [...enter, ...namespaceSteps(privateAddressOf(""))])).stdin?.destroy();
      return { launcher, enter };
    } catch (error) {
      gap = `network namespaces do not work here (${messageOf(error)})`;
    }
  }
  return { gap };
}
