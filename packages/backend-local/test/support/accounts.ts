import { beforeAll } from "vitest";
import { lab } from "./available.ts";

export const NOBODY = { uid: 65534, gid: 65534 };
export const WITH_SUBORDINATE_IDS = lab ? { uid: Number(lab("LAB_IDS_UID")), gid: Number(lab("LAB_IDS_GID")) } : NOBODY;

/** For the whole test file, which has a process of its own. */
export function becomeUser({ uid, gid }) {
  beforeAll(() => {
    if (process.getuid() !== 0) return;
    process.setgroups([]);
    process.setgid(gid);
    process.setuid(uid);
  });
}
