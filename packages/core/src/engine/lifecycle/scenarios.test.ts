import { expect, test } from "vitest";
import { evicting } from "../../../test/scenarios/evicting.ts";
import { restarting } from "../../../test/scenarios/restarting.ts";
import { starting } from "../../../test/scenarios/starting.ts";
import { stopping } from "../../../test/scenarios/stopping.ts";
import { play } from "../../../test/support/play.ts";

test.each([...starting, ...restarting, ...stopping, ...evicting])("$name", (scenario) => {
  expect(play(scenario)).toMatchObject(scenario.steps.map((step) => step.expect));
});
