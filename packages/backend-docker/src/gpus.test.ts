import { expect, test } from "vitest";
import { GpuPool } from "./gpus.ts";
import { LABELS } from "./labels.ts";

function poolOf(configured) {
  const containers = [];
  const pool = new GpuPool(configured, { list: async () => [...containers] });
  const launch = async (ids) => {
    await Promise.resolve();
    containers.push({ State: "running", Labels: { [LABELS.gpus]: ids.join() } });
    return ids;
  };
  return { containers, pool, launch };
}

test("without configured ids, each container gets the lowest indexes that are free", async () => {
  const { pool, launch } = poolOf([]);
  expect(await Promise.all([1, 0, 2].map((count) => pool.lend(count, launch)))).toEqual([["0"], [], ["1", "2"]]);
});

test("no two running containers get the same GPU", async () => {
  const { containers, pool, launch } = poolOf(["0", "1", "2"]);
  expect(await Promise.all([pool.lend(2, launch), pool.lend(1, launch)])).toEqual([["0", "1"], ["2"]]);
  await expect(pool.lend(1, launch)).rejects.toThrow("0 are free");
  containers[0].State = "exited";
  expect(await pool.lend(1, launch)).toEqual(["0"]);
});
