import { expect, test } from "vitest";
import { openPmix, withIds } from "./pmix.ts";

const hello = (uid, gid) =>
  Buffer.concat([
    Buffer.from("header native\0\0\0\0\x08"),
    Buffer.from(new Uint32Array([uid, gid]).buffer),
    Buffer.from("rest"),
  ]);

test("only the ids of a client's first message are changed, however it is cut", () => {
  expect(withIds(hello(0, 0), 1001, 50)).toEqual(hello(1001, 50));
  for (let length = 0; length < hello(0, 0).length; length++)
    expect(withIds(hello(0, 0).subarray(0, length), 1001, 50)).toHaveLength(length);
});

test("a step without PMIx gives a pod none of its variables", async () => {
  expect(await openPmix({ SLURM_JOB_ID: "7", HOME: "/home" })).toEqual({});
});
