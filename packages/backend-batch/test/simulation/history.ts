import { isTerminal } from "@podferry/core/status";
import { adoptedFields, changeOf, restore } from "../../src/allocation/journal.ts";
import { isOver, isSubmitted, livePods } from "../../src/allocation/state.ts";
import { sweep } from "../../src/allocation/sweep.ts";
import { modelSite, QUERY_INTERVAL_MS } from "./model-site.ts";
import { worldOf } from "./world.ts";

const FAULTS_MS = 100_000;
const SETTLE_MS = 200_000;

function planOf(world, index) {
  const uid = `pod-${index}`;
  const activeDeadlineSeconds = world.chance(0.15) ? world.pick(1, 10, 60) : undefined;
  const spec = { activeDeadlineSeconds, terminationGracePeriodSeconds: 5, containers: [{ name: "a", image: "i" }] };
  return {
    uid,
    pod: { metadata: { uid, name: uid, namespace: "n" }, spec },
    launcher: world.pick("native", "plain"),
    // The others run until they are deleted.
    runsMs: world.chance(0.7) ? world.delay(40_000) : undefined,
    phase: world.pick("Succeeded", "Failed"),
  };
}

/**
 * Plays one seeded history of an allocation against the model site, as the driver would: one action at a time, each
 * change journalled before it counts. It throws, with the trace, if a job or a pod is doubled, lost or leaked.
 */
export function playHistory(seed, { decide, reduce }) {
  const world = worldOf(seed);
  world.calmMs = FAULTS_MS;
  const hasLiveFiles = world.chance(0.65);
  const policy = {
    ...{ hasLiveFiles, hasRemoteExec: world.chance(0.7), isSpooled: !hasLiveFiles && world.chance(0.5) },
    ...{
      submitTimeoutSeconds: 30,
      gangTimeoutSeconds: 60,
      maxQueuedJobs: 1,
      pullBackoff: { initialMs: 10_000, maxMs: 20_000 },
    },
  };
  const plans = Array.from({ length: world.pick(1, 1, 2, 3) }, (_, index) => planOf(world, index));
  // One member of a gang in ten never comes.
  const isGang = hasLiveFiles && plans.length > 1 && world.chance(0.5);
  const gang = isGang ? { id: "job", name: "g", size: plans.length + Number(world.chance(0.1)) } : undefined;
  const first = { namespace: "n", name: "p", startedAtMs: 0, revision: 1, digest: "0", gang };
  const journals = new Map(plans.map(({ uid }) => [uid, { written: first, synced: first }]));
  const finals = new Map();
  const site = modelSite(world, policy, plans, (uid, report) => daemon && record({ type: "reported", uid, report }));
  let daemon;
  let wasPurged = false;

  /** Runs only if the daemon has not died meanwhile. */
  const inDaemon = (delayMs, run, self = daemon) => world.after(delayMs, () => daemon === self && run());

  function record(fact) {
    const before = daemon.state;
    world.note(fact);
    daemon.state = reduce(before, { ...fact, atMs: world.now });
    if (daemon.state === before) return;
    for (const pod of daemon.state.pods) {
      const change = changeOf(before, daemon.state, pod.uid);
      const journal = journals.get(pod.uid);
      if (change) journal.written = { ...journal.written, ...change.entry };
      if (change?.sync) journal.synced = journal.written;
      publish(pod);
    }
    step();
  }

  function publish({ uid, final, deletion, cancelled }) {
    if (finals.has(uid)) return world.check(final === finals.get(uid), "lost: a final status changed");
    if (!final) return;
    finals.set(uid, final);
    const dir = Object.assign(site.dirs[uid], { isFinal: true });
    world.check(isTerminal(final), "a final status is not final");
    // Without a run claim, a job that was cancelled unseen may run until the sweep finds it.
    world.check(!dir.isRunning || !hasLiveFiles, "lost: a pod was called ended while it ran");
    world.check(final.phase === "Failed" || deletion || dir.outcome === "Succeeded", "a false success");
    const lacksMember =
      gang && daemon.state.pods.filter((pod) => pod.uid === uid || !(pod.final || pod.deletion)).length < gang.size;
    const isWithdrawn =
      deletion || cancelled || final.reason === "DeadlineExceeded" || (lacksMember && /^Gang/.test(final.reason));
    if (dir.outcome && !dir.isOutputLost && (hasLiveFiles || !isWithdrawn))
      world.check(final.phase === dir.outcome && !final.reason, "lost: the runner's final status");
    else world.check(isWithdrawn || site.hasExcuse, "lost: a pod failed for no cause");
  }

  function step() {
    if (daemon.isBusy) return;
    const { next, pulls, wakeAtMs } = decide(daemon.state, world.now);
    for (const uid of pulls) if (!daemon.pulling.has(uid)) pull(uid);
    if (next?.fact) return record(next.fact);
    if (next) return perform(next.action);
    if (wakeAtMs !== undefined && wakeAtMs !== daemon.wakeAtMs) inDaemon(wakeAtMs - world.now, step);
    daemon.wakeAtMs = wakeAtMs;
  }

  function pull(uid) {
    const { digest } = podOf(uid);
    daemon.pulling.add(uid);
    inDaemon(world.delay(10_000), () => {
      daemon.pulling.delete(uid);
      if (!world.fault(0.2)) return record({ type: "imagesFound", uid, images: { i: { path: "/i" } } });
      record({ type: "pullFailed", uid, digest, waiting: { a: { reason: "ErrImagePull" } } });
    });
  }

  const podOf = (uid) => daemon.state.pods.find((pod) => pod.uid === uid);
  const desiredOf = ({ uid, revision, deletion }) => ({ uid, revision, isDeleted: deletion !== undefined });

  /** What the site does with the request, as it is when sent. */
  function requestOf(action) {
    const { type, uid } = action;
    const pods = livePods(daemon.state).map(desiredOf);
    const desired = pods.find((pod) => pod.uid === uid);
    const revisions = Object.fromEntries(pods.map((pod) => [pod.uid, pod.revision]));
    const doing = (effect, fact) => () => [effect(), fact][1];
    const send = hasLiveFiles ? site.desire : site.desireThroughRunner;
    return {
      connect: () => ({ type: "submitBegan" }),
      submit: () => ({ type: "submitAnswered", revisions, ...site.submit(pods, action.afterAttempt) }),
      readSubmit: () => ({ type: "submitAnswered", ...site.readSubmit(action.attempt) }),
      revoke: () => ({ type: "claimed", uid, by: site.revoke(uid) }),
      sendSpec: doing(() => send(desired), { type: "specSent", uid, revision: desired?.revision }),
      readReport: () => ({ type: "reported", uid, report: site.dirs[uid].visible, read: action }),
      terminate: doing(site.terminate, { type: "jobSignalled" }),
      cancel: doing(site.cancel, { type: "jobCancelled" }),
      fetchOutput: doing(site.fetchOutput, { type: "outputFetched" }),
      readStderr: () => ({ type: "stderrRead", stderr: "" }),
      cleanUp: doing(() => action.isAtSite && site.removeSecrets(uid), { type: "cleanedUp", uid }),
    }[type];
  }

  function perform(action) {
    const self = Object.assign(daemon, { isBusy: true });
    const request = requestOf(action);
    const how = world.fault(0.25) ? world.pick("refused", "reply lost", "lands late") : "done";
    world.note("performs", action, how);
    // A change that came meanwhile gets its step even if the answer is no news.
    const settle = (fact) => [Object.assign(self, { isBusy: false }), record(fact), step()];
    const answer = (fact) => inDaemon(world.delay(400), () => settle(fact), self);
    const failure = { type: "actionFailed", action, message: how, isOffline: world.chance(0.5) };
    site.later(world.delay(400), () => {
      const fact = how === "done" || how === "reply lost" ? request() : undefined;
      answer(how === "done" ? fact : failure);
    });
    if (how === "lands late") site.later(world.delay(40_000), request);
  }

  function query() {
    const isWatched = isSubmitted(daemon.state);
    const jobs = world.fault(0.15) ? undefined : site.query();
    inDaemon(world.delay(3000), () => {
      inDaemon(QUERY_INTERVAL_MS, query);
      if (!jobs) return;
      const [job] = jobs;
      if (isWatched && job?.note) record({ type: "reported", uid: job.note.uid, report: job.note });
      if (isWatched) record({ type: "queried", job });
      const { cancel, spared } = sweep(jobs, () => !isOver(daemon.state), daemon.spared);
      daemon.spared = spared;
      if (cancel.length > 0 && !world.fault(0.2)) site.cancel();
    });
  }

  function boot() {
    const bindings = plans.map((plan) => ({ ...plan, fields: journals.get(plan.uid).written }));
    daemon = { state: restore("job", policy, bindings, world.now), pulling: new Set(), spared: new Set() };
    daemon.state.pods.forEach(publish);
    query();
    step();
    if (world.fault(0.5)) inDaemon(world.delay(60_000), crash);
    if (world.fault(0.3)) inDaemon(world.delay(60_000), () => record({ type: "reconnected" }));
  }

  function crash() {
    const isPowerCut = world.chance(0.5);
    world.note(isPowerCut ? "the power is cut" : "the daemon dies");
    if (isPowerCut) for (const journal of journals.values()) journal.written = journal.synced;
    const { jobId, pods } = daemon.state;
    daemon = undefined;
    const losesJournal = pods.length === 1 && !pods[0].final && world.chance(0.3);
    // A new daemon first waits out the Lease, by when every request of the old one has landed.
    world.after(world.delay(40_000) + (losesJournal ? 40_000 : 0), () => {
      if (losesJournal) loseJournal(pods[0], jobId);
      boot();
    });
  }

  /** As `bindLost` takes up a pod, from a status that may be older than the job. */
  function loseJournal({ uid, launcher, deletion, report }, jobId) {
    const showsJob = (jobId !== undefined && world.chance(0.7)) || wasPurged;
    world.note("the journal is lost", { showsJob });
    // The new journal cannot know that a job which has vanished was cancelled for a cause.
    site.hasExcuse ||= Boolean(journals.get(uid).written.calledOff);
    const status = report && { phase: "Running", containerStatuses: [{ name: "a", containerID: "a" }] };
    const begun = site.hasAttempt() ? { submitBegan: true, launcher } : {};
    const known = showsJob ? adoptedFields(status, launcher) : begun;
    const fields = { ...first, revision: world.now + 1000, deletion, ...known };
    journals.set(uid, { written: fields, synced: fields });
    if (showsJob && site.pending === 0 && !wasPurged) wasPurged = world.chance(0.5) && site.purgeAttempts();
  }

  /** A caller repeats what it could not tell a daemon that was away. */
  const tell = (fact) => (daemon ? record(fact) : world.after(1000, () => tell(fact)));
  const isHeld = ({ state }) => state.phase !== "ended" || state.stopping || state.needsCancel;
  const isAtRest = () => daemon?.state.stage.name === "ended" && site.pending === 0 && !site.jobs.some(isHeld);

  function checkThatLivePodsAreFollowed() {
    const [job] = site.jobs;
    for (const pod of livePods(daemon.state)) {
      const dir = site.dirs[pod.uid];
      if (!hasLiveFiles) world.check(job?.state.phase === "running", "lost: a pod outlives its job");
      else if (!job?.isStuck) {
        world.check(dir.isRunning && !pod.deletion, "lost: a pod is neither running nor ended");
        world.check(pod.report?.sequence === dir.sequence, "lost: a running pod's status is stale");
        world.check(dir.applied.revision === pod.revision, "lost: an update never reached its runner");
      }
    }
  }

  try {
    boot();
    for (const { uid, pod, launcher } of plans) {
      const update = { type: "specChanged", uid, pod, launcher, digest: "1" };
      if (world.chance(0.3)) world.after(world.delay(FAULTS_MS), () => tell(update));
      if (world.chance(0.35)) world.after(world.delay(FAULTS_MS), () => tell({ type: "deleted", uid }));
    }
    world.runUntil(FAULTS_MS + SETTLE_MS, isAtRest);
    checkThatLivePodsAreFollowed();
    for (const { uid } of plans) tell({ type: "deleted", uid });
    world.runUntil(FAULTS_MS + 2 * SETTLE_MS, isAtRest);
    world.check(!(gang?.size > plans.length) || site.jobs.length === 0, "a gang was submitted before it was whole");
    world.check(finals.size === plans.length, "lost: a pod never ended");
    world.check(isAtRest(), "leaked: a job stays at the site");
    const keepsSecrets = ({ desired, isLateWrite }) => desired && !isLateWrite;
    world.check(!Object.values(site.dirs).some(keepsSecrets), "leaked: secrets stay at the site");
  } catch (error) {
    const trace = world.trace.map((line) => JSON.stringify(line)).join("\n");
    throw new Error(`seed ${seed}: ${error.message}\n${JSON.stringify(policy)}\n${trace}`, { cause: error });
  }
  return [...finals.values()].map(({ phase, reason }) => reason ?? phase);
}
