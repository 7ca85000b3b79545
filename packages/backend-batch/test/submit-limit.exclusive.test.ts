import { labAvailable } from "@podferry/lab";
import { eventually } from "@podferry/testkit";
import { expect, test } from "vitest";
import { labSite } from "./support/lab-site.ts";

const LIMIT_FILE = "/etc/condor/config.d/99-limit.conf";

test.runIf(labAvailable("the submit limit", "htcondor"))("HTCondor's limit on jobs means retry", async (context) => {
  const site = await labSite("htcondor");
  context.onTestFinished(async () => {
    await site.admin("sh", "-c", `rm ${LIMIT_FILE}; condor_reconfig -schedd`);
    await site.close();
  });
  await site.admin("sh", "-c", `echo MAX_JOBS_PER_OWNER = 1 >${LIMIT_FILE}; condor_reconfig -schedd`);
  const refused = { outcome: "retry", message: expect.stringContaining("MAX_JOBS_PER_OWNER") };
  const submit = () => site.submit("true", { request: { directives: ["requirements = false"] } });
  await eventually(async () => expect(await submit()).toMatchObject(refused));
});
