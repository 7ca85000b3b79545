// How interLink 0.6's virtual kubelet turns a `/status` entry into a pod's status, its faults included.

export function virtualKubeletPod(spec) {
  const containerStatuses = spec.containers.map(({ name }) => ({ name, state: { waiting: {} } }));
  return { spec, status: { phase: "Pending", initContainerStatuses: [], containerStatuses } };
}

/** Returns the entry that it goes on to change: for a name that is new, that is the first, not the new one. */
function store(list, entry) {
  const index = list.findIndex(({ name }) => name === entry.name);
  list[index === -1 ? list.length : index] = structuredClone(entry);
  return list[Math.max(index, 0)];
}

/** Throws a TypeError where the real one dereferences nil. */
export function pollAs({ status }, entry) {
  if (entry === undefined) return;
  for (const reported of entry.initContainers) {
    const { state } = store(status.initContainerStatuses, reported);
    if (reported.state.terminated) state.terminated.exitCode = reported.state.terminated.exitCode;
    else if (reported.state.waiting) state.waiting = reported.state.waiting;
    else {
      state.running = reported.state.running;
      delete state.waiting;
    }
  }
  const initializing = entry.initContainers.some(({ state }) => !state.terminated);
  for (const reported of entry.containers) {
    const stored = store(status.containerStatuses, reported);
    if (initializing) stored.state = { waiting: {} };
  }
  const ends = [...entry.initContainers, ...entry.containers].flatMap(({ state }) => state.terminated ?? []);
  const endedApps = initializing ? 0 : entry.containers.filter(({ state }) => state.terminated).length;
  if (endedApps === entry.containers.length) {
    status.phase = ends.some(({ exitCode }) => exitCode !== 0) ? "Failed" : "Succeeded";
    if (status.phase === "Failed") for (const { state } of status.containerStatuses) state.terminated.reason = "Error";
  } else if (initializing) status.phase = "Pending";
  else if (entry.containers.some(({ state }) => state.running)) status.phase = "Running";
}
