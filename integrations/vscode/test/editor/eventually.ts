import { setTimeout as sleep } from "node:timers/promises";

/** How long anything may take. It is generous, because only a failing run ever waits this long. */
export const patienceMs = 180_000;

/** Repeats attempt until it stops throwing. */
export async function eventually<T>(attempt: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(200);
    }
  }
}
