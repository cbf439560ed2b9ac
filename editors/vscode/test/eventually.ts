import { setTimeout as sleep } from "node:timers/promises";

/** Long, since only a failing test waits it out, and CI machines are slow. */
export const PATIENCE_MS = 90_000;

/** Repeats `attempt` until it stops throwing. */
export async function eventually<T>(attempt: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}
