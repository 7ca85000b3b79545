import { describeConformance } from "./support/lab-conformance.ts";

describeConformance("htcondor", "auto");
