import { expect, test } from "vitest";
import { GpuPool } from "./gpus.ts";
import { LABELS } from "./labels.ts";

test("no two running containers get the same GPU", async () => {
  const containers = [];
  const pool = new GpuPool(["0", "1", "2"], { list: async () => [...containers] });
  const launch = async (ids) => {
    await Promise.resolve();
    containers.push({ State: "running", Labels: { [LABELS.gpus]: ids.join() } });
    return ids;
  };
  expect(await Promise.all([pool.lend(2, launch), pool.lend(1, launch)])).toEqual([["0", "1"], ["2"]]);
  await expect(pool.lend(1, launch)).rejects.toThrow("0 are free");
  containers[0].State = "exited";
  expect(await pool.lend(1, launch)).toEqual(["0"]);
});
