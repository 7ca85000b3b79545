import { expect, test } from "vitest";
import { resolveUser } from "./user.ts";

const accounts = {
  passwd: "# comment\r\nroot:x:0:0::/root:/bin/sh\r\nbroken\n\napp:x:1000:100::/home/app:/bin/sh",
  group: "users:x:100:\nstaff:x:50:other,app\r\napples:x:60:apple",
};

test.each([
  ["", {}, { uid: 0, gid: 0, groups: [0], home: "/root" }],
  ["app", {}, { uid: 1000, gid: 100, groups: [50, 100], home: "/home/app" }],
  ["1000:50", { groups: [7] }, { uid: 1000, gid: 100, groups: [7, 50, 100], home: "/home/app" }],
  ["app", { runAsUser: 4242 }, { uid: 4242, gid: 0, groups: [0], home: "/" }],
  ["app", { runAsGroup: 9 }, { uid: 1000, gid: 9, groups: [9, 50], home: "/home/app" }],
])("USER %j with %j", (user, security, expected) => {
  expect(resolveUser(user, accounts, { groups: [], ...security })).toEqual(expected);
});

test("an unknown name is an error, never root", () => {
  for (const name of ["ghost", "-1", "4294967296"])
    expect(() => resolveUser(name, accounts, { groups: [] })).toThrow(name);
});
