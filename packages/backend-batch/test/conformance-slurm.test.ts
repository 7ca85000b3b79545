import { describeConformance } from "./support/lab-conformance.ts";

describeConformance("slurm", "auto");
