import type { LogEvent } from "../../formats/evtx/event.ts";
import type { Occurrence } from "../../formats/sigma/correlation.ts";
import type { Fields } from "../../formats/sigma/expression.ts";
import type { Correlation, Detection } from "../../formats/sigma/rules.ts";
import { sha256 } from "../../crypto/digest.ts";

/** For one rule in one source. A rule that matches more is too broad to be reviewed. */
export const MAX_DISTINCT = 2000;
const HOUR = 3_600_000;

/** Events that differ in these are never taken for repeats, as a verdict can turn on them. */
export const CONTEXT = ["Image", "CommandLine", "ParentImage", "User"];

/** An event that matched, and its repeats within the hour. */
interface Hit {
  ref: number;
  lastRef: number;
  instant: number;
  lastInstant: number;
  count: number;
}

interface Counted extends Occurrence {
  ref: number;
  /** Tells it from a copy of itself in another source. */
  record: number;
}

/** What the Sigma rules matched in one source. */
export class Hits {
  readonly byRule: Map<Detection, Map<string, Hit>> = new Map();
  /** Matches that came after a rule's {@link MAX_DISTINCT}. */
  readonly dropped: Map<Detection, number> = new Map();
  /** By the values that each correlation groups on. */
  readonly counted: Map<Correlation, Map<string, Counted[]>> = new Map();

  add(rule: Detection, fields: Fields, event: LogEvent, ref: number): void {
    if (rule.reports) this.#report(rule, fields, event, ref);
    for (const correlation of rule.feeds) this.#count(correlation, fields, event, ref);
  }

  #report(rule: Detection, fields: Fields, { instant, type }: LogEvent, ref: number): void {
    const values = [...rule.fields, ...CONTEXT, "Computer"].map((name) => fields.text(name));
    const text = [type.channel, type.id, Math.floor(instant / HOUR), ...values].join("\0");
    const key = text.length > 512 ? sha256(text) : text;
    const hits = this.byRule.getOrInsertComputed(rule, () => new Map());
    const hit = hits.get(key);
    if (hit) {
      hit.count++;
      if (instant < hit.instant) Object.assign(hit, { ref, instant });
      if (instant >= hit.lastInstant) Object.assign(hit, { lastRef: ref, lastInstant: instant });
    } else if (hits.size < MAX_DISTINCT) {
      hits.set(key, { ref, lastRef: ref, instant, lastInstant: instant, count: 1 });
    } else this.dropped.set(rule, (this.dropped.get(rule) ?? 0) + 1);
  }

  #count(rule: Correlation, fields: Fields, event: LogEvent, ref: number): void {
    const value = rule.counted && fields.lower(rule.counted);
    if (Number.isNaN(event.instant) || (rule.counted && value === undefined)) return;
    // Two channels that both record an act must not count it twice.
    const group = [event.type.channel, ...rule.groupBy.map((name) => fields.lower(name))].join(
      "\0",
    );
    this.counted.getOrInsertComputed(rule, () => new Map()).getOrInsert(group, [])
      .push({ ref, instant: event.instant, value, record: Number(event.system("EventRecordID")) });
  }
}
