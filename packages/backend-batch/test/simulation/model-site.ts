export const QUERY_INTERVAL_MS = 10_000;

/** A scheduler, its job directories and the runners in its jobs, for one allocation. */
export function modelSite(world, { hasLiveFiles, isSpooled }, plans, notify) {
  const dirs = Object.fromEntries(plans.map(({ uid }) => [uid, { starts: 0, sequence: 0 }]));
  const attempts = [];
  const jobs = [];
  /** `hasExcuse`: something happened that may rightly fail a pod. */
  const site = { dirs, jobs, hasExcuse: false };

  function report(job, dir, phase) {
    const { uid, revision } = dir.applied;
    const base = { uid, revision, status: { phase }, events: [], eventCount: 0, relay: [] };
    const written = { ...base, sequence: ++dir.sequence, interrupted: job.isInterrupted };
    dir.written = written;
    world.note("the runner reports", written);
    if (!hasLiveFiles) {
      if (job.hasChirp) job.note = written;
      return;
    }
    // A shared file system shows a file late, but by the query after next.
    world.after(world.fault(0.3) ? world.delay(QUERY_INTERVAL_MS - 1000) : 0, () => {
      if (written.sequence > (dir.visible?.sequence ?? 0)) dir.visible = written;
    });
    if (!world.fault(0.4)) world.after(world.delay(500), () => dir.visible && notify(uid, dir.visible));
  }

  function endPod(job, dir, phase) {
    if (!dir.isRunning) return;
    dir.isRunning = false;
    report(job, dir, phase);
    if (!job.isInterrupted) dir.outcome = phase;
    if (Object.values(dirs).some(({ isRunning }) => isRunning)) return;
    world.after(world.delay(2000), () => endJob(job, job.endsAs ?? "JobExited"));
  }

  function endJob(job, reason, { needsCancel = isSpooled && reason === "JobExited" } = {}) {
    if (job.state.phase === "ended" && !job.state.stopping) return;
    for (const dir of Object.values(dirs)) dir.isRunning = false;
    job.state = { phase: "ended", reason, message: reason, stopping: false, needsCancel };
    world.note("the job ends", reason);
    if (!hasLiveFiles && reason !== "JobExited") for (const dir of Object.values(dirs)) dir.isOutputLost = true;
    else if (!hasLiveFiles && !isSpooled) bringOutput();
    if (!needsCancel) world.after(world.delay(60_000), () => Object.assign(job, { isForgotten: true }));
  }

  function bringOutput() {
    for (const dir of Object.values(dirs)) dir.visible = dir.written;
  }

  function apply(job, dir, desired) {
    if (!dir.isRunning || job.isStuck || !desired || desired.revision <= dir.applied.revision) return;
    dir.applied = desired;
    report(job, dir, "Running");
    if (desired.isDeleted) world.after(world.delay(5000), () => endPod(job, dir, "Failed"));
  }

  function start(job) {
    if (job.state.phase !== "queued" && !(job.state.reason === "JobRequeued" && job.state.needsCancel)) return;
    job.state = { phase: "running" };
    world.note("the job starts");
    const claimed = job.pods.filter(({ uid }) => !hasLiveFiles || (!dirs[uid].claim && dirs[uid].desired));
    if (claimed.length === 0) return world.after(world.delay(500), () => endJob(job, "JobExited"));
    for (const sent of claimed) {
      const dir = dirs[sent.uid];
      Object.assign(dir, { claim: "runner", isRunning: true, applied: hasLiveFiles ? dir.desired : sent });
      world.check(++dir.starts === 1, "doubled: a pod ran twice");
      world.check(!hasLiveFiles || !dir.isFinal, "lost: a pod started after it was called ended");
      const { runsMs, phase } = plans.find(({ uid }) => uid === sent.uid);
      world.after(world.delay(3000), () => dir.isRunning && !dir.written && report(job, dir, "Running"));
      if (dir.applied.isDeleted) world.after(world.delay(100), () => endPod(job, dir, "Failed"));
      else if (runsMs) world.after(runsMs, () => job.isStuck || endPod(job, dir, phase));
    }
    if (world.fault(0.3)) world.after(world.delay(40_000), () => disturb(job));
  }

  function interrupt(job, endsAs) {
    job.endsAs = endsAs;
    if (job.isStuck) return;
    for (const dir of Object.values(dirs).filter(({ isRunning }) => isRunning)) {
      job.isInterrupted = true;
      // A container may well exit 0 on SIGTERM.
      world.after(world.delay(3000), () => endPod(job, dir, "Succeeded"));
    }
  }

  function disturb(job) {
    if (job.state.phase !== "running") return;
    const how = world.pick("JobNodeLost", "JobPreempted", "JobRequeued", "stuck");
    world.note("the site disturbs the job", how);
    site.hasExcuse = true;
    // Only the scheduler can stop a stuck runner, and it stops whole jobs.
    if (how === "stuck") job.isStuck = true;
    else if (how === "JobPreempted") interrupt(job, how);
    else endJob(job, how, { needsCancel: how === "JobRequeued" });
    if (how === "JobRequeued" && hasLiveFiles) world.after(world.delay(30_000), () => start(job));
  }

  function enqueue(pods) {
    const job = { id: String(jobs.length + 1), state: { phase: "queued", reason: "Priority" }, pods };
    job.hasChirp = world.chance(0.7);
    world.note("a job is queued");
    world.check(jobs.push(job) === 1, "doubled: two jobs for one allocation");
    world.after(world.delay(60_000), () => start(job));
    return job.id;
  }

  function attempt(pods) {
    if (world.fault(0.2)) return { outcome: "retry", message: "limit" };
    if (!world.fault(0.35)) return { outcome: "accepted", id: enqueue(pods) };
    const how = world.pick("invalid", "dropped", "reply lost", "reply lost", "late", "late");
    if (how === "reply lost") enqueue(pods);
    else site.hasExcuse = true;
    if (how === "late") site.later(world.delay(90_000), () => enqueue(pods));
    return { outcome: how === "invalid" ? how : "unknown", message: how };
  }

  function desire(desired) {
    const dir = dirs[desired.uid];
    dir.desired = desired;
    dir.isLateWrite ||= dir.wasCleaned;
    if (hasLiveFiles) world.after(1000, () => apply(jobs[0], dir, dir.desired));
  }

  return Object.assign(site, {
    pending: 0,
    /** For what is still on its way to the site, which a history must wait for. */
    later(delayMs, run) {
      site.pending++;
      world.after(delayMs, () => run(site.pending--));
    },
    desire,
    desireThroughRunner: (desired) => apply(jobs[0], dirs[desired.uid], desired),
    submit(pods, afterAttempt) {
      pods.forEach(desire);
      if (attempts.length > afterAttempt) return site.readSubmit(attempts.length);
      const number = attempts.push(undefined);
      const end = () => attempts.splice(number - 1, 1, attempt(pods));
      const commandMs = world.fault(0.15) ? world.delay(60_000) : 0;
      // Only a command that nears the submit's time-out may fail its pods.
      site.hasExcuse ||= commandMs > 20_000;
      if (commandMs > 0) site.later(commandMs, end);
      else end();
      return site.readSubmit(number);
    },
    readSubmit: (number) => ({ attempt: number, outcome: attempts[number - 1] }),
    hasAttempt: () => attempts.length > 0,
    purgeAttempts: () => attempts.splice(0),
    revoke(uid) {
      dirs[uid].claim ??= "podferry";
      return dirs[uid].claim;
    },
    /** A query can miss a job, but not twice in a row. */
    query() {
      const listed = jobs.filter((job) => {
        const mustShow = job.wasMissed;
        job.wasMissed = !mustShow && !job.isForgotten && world.fault(0.15);
        return mustShow || !(job.isForgotten || job.wasMissed);
      });
      return listed.map(({ id, state, note }) => ({ id, allocationId: "job", state, note }));
    },
    fetchOutput: bringOutput,
    terminate() {
      if (jobs[0].state.phase === "running") interrupt(jobs[0], undefined);
    },
    cancel() {
      const [job] = jobs;
      if (job?.state.phase === "running") {
        job.state = { phase: "ended", reason: "JobCancelled", message: "", stopping: true, needsCancel: false };
        interrupt(job, "JobCancelled");
        world.after(5000, () => endJob(job, "JobCancelled"));
      } else if (job && (job.state.phase === "queued" || job.state.needsCancel)) {
        job.state = { phase: "queued" };
        endJob(job, "JobCancelled");
      }
    },
    removeSecrets: (uid) => Object.assign(dirs[uid], { desired: undefined, wasCleaned: true }),
  });
}
