import { expect, test } from "vitest";
import { requestOptions } from "./slurm-options.ts";

test.each([
  ["--gres=tmp:10G", "--cpus-per-task=1 --mem=300M --gres=gpu:2,tmp:10G"],
  ["--gres=tmp:1G,nic --gres=gpu:a100:1 --gres=tmp:2G", "--cpus-per-task=1 --mem=300M --gres=nic,gpu:a100:1,tmp:2G"],
  ["--gres=none", "--cpus-per-task=1 --mem=300M --gres=none"],
  ["--gpus=1 --gres=tmp:1G", "--cpus-per-task=1 --mem=300M --gpus=1 --gres=tmp:1G"],
  ["--tres-per-task=cpu=4 --tres-per-task=gres/gpu:1", "--mem=300M --tres-per-task=cpu=4,gres/gpu:1"],
  ["--mem-per-cpu=1G --cpus-per-gpu=2 --mem=5G", "--gres=gpu:2 --cpus-per-gpu=2 --mem=5G"],
  [
    "--licenses=a:1,b --exclude=n[1,3] --licenses=a:2 --exclude=m[2,3]",
    "--cpus-per-task=1 --mem=300M --gres=gpu:2 --licenses=b,a:2 --exclude=n[1,3],m[2,3]",
  ],
])("a pod with two GPUs and the directives %s", (directives, expected) => {
  const options = requestOptions({ cpus: 1, memoryMiB: 300, gpus: 2, directives: directives.split(" ") });
  expect(options.join(" ")).toBe(`--nodes=1 ${expected}`);
});
