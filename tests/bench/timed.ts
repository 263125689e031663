// Steps that are held against a number of seconds, and not against a peer. Each runs once.
import type { Row } from "./measure.ts";

type Timed = <T>(what: string, seconds: number, work: () => Promise<T>) => Promise<T>;

/** `timed` does some work and adds a row for it, whose name starts with `subject`. */
export function stopwatch(subject: string): { rows: Row[]; timed: Timed } {
  const rows: Row[] = [];
  const timed: Timed = async (what, seconds, work) => {
    const start = performance.now();
    const result = await work();
    const taken = (performance.now() - start) / 1000;
    const [ours, against] = [`${taken.toFixed(2)} s`, `${seconds} s`];
    rows.push({ what: `${subject}: ${what}`, ours, against, value: taken / seconds, target: 1 });
    return result;
  };
  return { rows, timed };
}
