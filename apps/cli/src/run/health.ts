import type { Provider } from "@podferry/core";
import { note } from "./note.ts";

const INTERVAL_MS = 5000;

/** Says when the backend goes away and comes back. The result stops it. */
export function watchHealth(provider: Provider): () => void {
  let wasReachable = true;
  const timer = setInterval(async () => {
    const health = await provider.health();
    if (health.reachable === wasReachable) return;
    wasReachable = health.reachable;
    note(health.reachable ? "the backend is reachable again" : `waiting for the backend: ${health.cause}`);
  }, INTERVAL_MS);
  return () => clearInterval(timer);
}
