// A hundred jobs that wait on one session cluster ask it the same things, so one request serves them all for a moment.
import type { Kubernetes } from "../clients/kubernetes";
import { sharedBy } from "./shared";

interface Answer {
  expiresAt: number;
  value: Promise<unknown>;
}

/** The answer to the last request of this name, if that was sent within `maxAgeMs`. Otherwise it sends one. */
export function recentAnswer<T>(
  kubernetes: Kubernetes,
  name: string,
  maxAgeMs: number,
  ask: () => Promise<T>,
): Promise<T> {
  const answers = sharedBy(kubernetes, "recent answers", () => new Map<string, Answer>());
  const now = Date.now();
  for (const [key, { expiresAt }] of answers) if (expiresAt <= now) answers.delete(key);
  const answer = answers.get(name) ?? { expiresAt: now + maxAgeMs, value: ask() };
  answers.set(name, answer);
  return answer.value as Promise<T>;
}
