import type { PodInput, PodReport } from "@podferry/core";
import type { PodHandle } from "@podferry/provider-kit";
import type { BoundPod } from "../allocation/state.ts";
import type { AllocationDriver } from "./allocation-driver.ts";

/** The registry's handle for one of an allocation's pods. */
export class PodBinding implements PodHandle {
  constructor(
    readonly uid: string,
    private readonly allocation: AllocationDriver | (() => AllocationDriver),
  ) {}

  get driver(): AllocationDriver {
    return typeof this.allocation === "function" ? this.allocation() : this.allocation;
  }

  get pod(): BoundPod {
    return this.driver.podOf(this.uid);
  }

  get hasEnded(): boolean {
    // It has left its gang only if it had ended.
    return this.driver.state.pods.every(({ uid, final }) => uid !== this.uid || final);
  }

  get report(): PodReport {
    return this.driver.reportOf(this.pod);
  }

  update(input: PodInput): Promise<void> {
    return this.driver.update(input);
  }

  delete(gracePeriodSeconds: number | undefined): Promise<void> {
    return this.driver.record({ type: "deleted", uid: this.uid, gracePeriodSeconds });
  }

  cleanUp(): Promise<void> {
    return this.driver.cleanUp(this.uid);
  }

  close(): Promise<void> {
    return this.driver.release(this.uid);
  }
}
