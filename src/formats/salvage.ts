import { attempt } from "./attempt.ts";
import type { Damage } from "./damage.ts";

/** Reads one part of a file. Where the evidence is at fault, it counts `cause` and gives nothing. */
export function salvage<T>(
  damage: Damage,
  cause: string,
  read: () => T,
  where?: string,
): T | undefined {
  return attempt(read, () => damage.add(cause, where));
}
