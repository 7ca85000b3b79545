import { launcherSuites } from "./support/launcher-suites.ts";

launcherSuites("LAB_BUSYBOX_SIF");
