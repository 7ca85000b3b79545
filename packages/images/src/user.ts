import type { InstanceSpec } from "@podferry/core";
import type { Accounts } from "./image.ts";

interface User {
  readonly uid: number;
  readonly gid: number;
  /** With `gid`. */
  readonly groups: readonly number[];
  readonly home: string;
}

type Security = Pick<InstanceSpec["security"], "runAsUser" | "runAsGroup" | "groups">;

const isId = (text: string | undefined): boolean => /^\d{1,10}$/.test(text ?? "") && Number(text) < 2 ** 31;

function rowsOf(file: string): string[][] {
  return file
    .split("\n")
    .map((line) => line.trim().split(":"))
    .filter(([name = "#", , id]) => !name.startsWith("#") && isId(id));
}

/** As the kubelet and containerd do it between them. */
export function resolveUser(imageUser: string, { passwd, group }: Accounts, security: Security): User {
  // The kubelet passes on only the first half of `USER name:group`.
  const wanted = String(security.runAsUser ?? (imageUser.split(":")[0] || 0));
  const users = rowsOf(passwd);
  const row = users.find(([name, , id]) => (isId(wanted) ? Number(id) === Number(wanted) : name === wanted));
  if (!row && !isId(wanted))
    throw new Error(`the image's user ${JSON.stringify(wanted)} is not in its /etc/passwd: no users found`);
  const uid = Number(row?.[2] ?? wanted);
  const gid = security.runAsGroup ?? (isId(row?.[3]) ? Number(row?.[3]) : 0);
  const memberships = rowsOf(group)
    .filter(([name, , , members = ""]) => row && name !== row[0] && members.split(",").includes(row[0] ?? ""))
    .map(([, , id]) => Number(id));
  return {
    uid,
    gid,
    groups: [...new Set([gid, ...memberships, ...security.groups])].sort((a, b) => a - b),
    // runc looks this up by number.
    home: users.find(([, , id]) => Number(id) === uid)?.[5] ?? "/",
  };
}
