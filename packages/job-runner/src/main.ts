const USAGE = `usage: job-runner.cjs agent JOBS_DIR PING_MS | pull | run shared|chirp|transfer JOB_DIR POD_UID... | relay STATE_DIR
  | pool|task shared|chirp JOB_DIR | gang shared|chirp JOB_DIR POD_UID... | survey LAUNCH_OPTIONS | remove DIRECTORY`;

// Each role loads only its own code.
async function main([role, first, second, ...uids]: readonly string[]): Promise<void> {
  if (role === "agent" && first && second) return (await import("./agent/agent.ts")).runAgent(first, Number(second));
  if (role === "pull") return (await import("./pull.ts")).pull();
  if (role === "relay" && first) return (await import("./relay.ts")).relay(first);
  if (role === "survey" && first) return (await import("./survey.ts")).survey(JSON.parse(first));
  if (role === "remove" && first) return (await import("./runner/scratch.ts")).removeAsOwner(first);
  if (role === "run" && second && (first === "shared" || first === "chirp" || first === "transfer")) {
    process.exit(await (await import("./runner/runner.ts")).runJob(first, second, uids));
  }
  if (role === "pool" && second && (first === "shared" || first === "chirp")) {
    process.exit(await (await import("./runner/pool.ts")).runPool(first, second));
  }
  if (role === "task" && second && (first === "shared" || first === "chirp")) {
    process.exit(await (await import("./runner/array-task.ts")).runTask(first, second));
  }
  if (role === "gang" && second && (first === "shared" || first === "chirp")) {
    process.exit(await (await import("./runner/gang.ts")).runMember(first, second, uids));
  }
  throw new Error(USAGE);
}

main(process.argv.slice(2)).catch((error) => {
  process.stderr.write(
    `podferry: ${error instanceof Error ? error.message : error}${error?.fix ? `; ${error.fix}` : ""}\n`,
  );
  process.exit(1);
});
