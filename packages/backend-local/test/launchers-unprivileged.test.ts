import { beforeAll } from "vitest";
import { launcherSuites } from "./support/launcher-suites.ts";

const NOBODY = 65534;

// Each test file has a process of its own. For anyone but root, launchers.test.ts has already shown all this.
beforeAll(() => {
  if (process.getuid() !== 0) return;
  process.setgroups([]);
  process.setgid(NOBODY);
  process.setuid(NOBODY);
});

launcherSuites("LAB_BUSYBOX_DIR");
