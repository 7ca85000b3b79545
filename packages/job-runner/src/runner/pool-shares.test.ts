import fc from "fast-check";
import { expect, test } from "vitest";
import { fits } from "../protocol/pool.ts";
import { allowedCpus, PoolShares } from "./pool-shares.ts";

test("the job's CPUs are read from its status", () => {
  expect(allowedCpus("Cpus_allowed:\tff\nCpus_allowed_list:\t2-4,9\n")).toEqual([2, 3, 4, 9]);
});

test("pods that run together never have the same CPU or GPU", () => {
  const steps = fc.array(
    fc.record({ uid: fc.constantFrom(..."abcde"), cpus: fc.integer({ min: 1, max: 3 }), gpus: fc.nat(2) }),
  );
  const property = fc.property(steps, (drawn) => {
    const shares = new PoolShares({ cpus: 4, memoryMiB: 10, gpus: 3 }, [2, 3, 4, 9]);
    const running = new Map();
    for (const step of drawn) {
      const offer = { ...step, memoryMiB: 1, seconds: 0 };
      if (running.delete(offer.uid)) shares.release(offer.uid);
      else if (fits(offer, shares.left, 0)) running.set(offer.uid, { offer, share: shares.take(offer) });
      for (const key of ["cpus", "gpus"]) {
        const all = [...running.values()];
        const wanted = all.reduce((sum, each) => sum + each.offer[key], 0);
        expect(new Set(all.flatMap(({ share }) => share[key])).size).toBe(wanted);
      }
    }
  });
  fc.assert(property, { seed: 1 });
});
