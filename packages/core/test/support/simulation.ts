import { DEFAULT_SETTINGS } from "../../src/contracts/settings.ts";
import { announcementsOf } from "../../src/engine/lifecycle/announcements.ts";
import { decide } from "../../src/engine/lifecycle/decide.ts";
import { planOf, revisionOf } from "../../src/engine/lifecycle/plan.ts";
import { initialState, reduce } from "../../src/engine/lifecycle/reduce.ts";
import { slotsOf } from "../../src/engine/lifecycle/state.ts";
import { statusOf } from "../../src/engine/status/engine-status.ts";

/** The engine with a hand-turned clock, and a journal in memory. */
export class Simulation {
  nowMs = 0;
  announcements = [];

  constructor(pod) {
    this.plan = planOf(pod, DEFAULT_SETTINGS);
    this.state = initialState(this.plan, revisionOf(pod), pod.status, 0);
    this.journal = [{ type: "snapshot", plan: this.plan, state: this.state }];
  }

  record(fact) {
    const event = { ...fact, atMs: this.nowMs };
    this.state = reduce(this.plan, this.state, event);
    this.journal.push(event);
    this.announcements.push(...announcementsOf(this.plan, this.state, event));
  }

  /** Records what the engine decides until only actions are left. */
  decide() {
    for (let turn = 0; turn < 100; turn++) {
      const decision = decide(this.plan, this.state, this.nowMs);
      if (decision.facts.length === 0) return decision;
      for (const fact of decision.facts) this.record(fact);
    }
    throw new Error("the engine does not come to rest");
  }

  slot(name) {
    return slotsOf(this.plan, this.state).find(({ planned }) => planned.name === name);
  }

  exitFact(exitCode, reason = exitCode === 0 ? "Completed" : "Error") {
    return { type: "exited", ending: { exitCode, reason, finishedAtMs: this.nowMs } };
  }

  get status() {
    return statusOf(this.plan, this.state);
  }
}
