import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, openSync } from "node:fs";
import { join } from "node:path";
import { SetupError } from "@podferry/core";
import { errorCode } from "@podferry/system/files";

/** BSD's flag for locking a file as it is opened. macOS has no `flock` command. */
const O_EXLOCK = 0x20;

export class LockedError extends SetupError {
  constructor(dir: string) {
    super(
      `the state directory ${dir} is in use by another podferry`,
      "stop that one, or give this one its own stateDir",
    );
  }
}

async function flock(dir: string, descriptor: number): Promise<void> {
  const child = spawn("flock", ["-n", "3"], {
    stdio: ["ignore", "ignore", "ignore", descriptor],
    env: { PATH: `${process.env.PATH ?? ""}:/usr/bin:/bin` },
  });
  const [exitCode] = await once(child, "exit").catch((cause: unknown) => {
    throw new SetupError("the flock command is needed to lock the state directory", "install util-linux", { cause });
  });
  if (exitCode === 1) throw new LockedError(dir);
  if (exitCode !== 0)
    throw new SetupError(`the file system of ${dir} cannot lock files`, "put stateDir on a local disk");
}

/** The lock belongs to our descriptor, so the kernel frees it however the process ends. The result frees it sooner. */
export async function lockDirectory(dir: string): Promise<() => void> {
  const onOpen = process.platform === "darwin" ? O_EXLOCK | constants.O_NONBLOCK : 0;
  let descriptor: number | undefined;
  const unlock = (): void => {
    if (descriptor !== undefined) closeSync(descriptor);
    descriptor = undefined;
  };
  try {
    descriptor = openSync(join(dir, "lock"), constants.O_RDWR | constants.O_CREAT | onOpen, 0o600);
    if (!onOpen) await flock(dir, descriptor);
    return unlock;
  } catch (error) {
    unlock();
    throw errorCode(error) === "EAGAIN" && onOpen ? new LockedError(dir) : error;
  }
}
