import { IS_FULL_MATRIX } from "@podferry/testkit/matrix";
import { launcherSuites, plainSuites } from "./support/launcher-suites.ts";

// Other files run the native cases, and those of bubblewrap and Apptainer, as an ordinary user.
if (IS_FULL_MATRIX) launcherSuites("LAB_BUSYBOX_SIF");
else plainSuites();
