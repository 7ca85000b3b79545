import { describeConformance } from "./support/lab-conformance.ts";

describeConformance("slurm", "bubblewrap", ["delete-gracefully", "exec", "volume-kinds", "hardened", "image-files"]);
