import { type LogEvent, plainEvent } from "../../formats/evtx/event.ts";
import { burstsIn } from "../../formats/sigma/correlation.ts";
import { LINUX_PROCESS, WINDOWS_PROCESS } from "../../formats/sigma/log_sources.ts";
import { fieldsOf } from "../../formats/sigma/matcher.ts";
import type { Correlation, Detection, Heading, RuleSet } from "../../formats/sigma/rules.ts";
import { baseName } from "../../formats/text.ts";
import type { Context } from "../context.ts";
import { execution } from "../host_observations.ts";
import { lazyRows, type Observation, type Observed, type Rows } from "../observation.ts";
import type { Scope } from "../scope.ts";
import { gapRow, type Source } from "../source.ts";
import { byTime, describeEvent, type Entry, EventLog, identityOf } from "./event_log.ts";
import { CONTEXT, MAX_DISTINCT } from "./hits.ts";
import { logEvent, sigmaMatch } from "./observed.ts";
import type { Sigma } from "./sigma.ts";

const MAX_CITED = 20;
const MAX_VALUES = 50;

interface Match {
  rule: Heading;
  instant: number;
  /** The first of them is described, and the last gives the end. */
  events: Omit<Entry, "instant">[];
  count: number;
  values?: string[];
}

/** What some rules matched on a host, in order of time. */
export async function matchesOf(
  context: Context,
  host: Scope,
  sigma: Sigma,
  { detections, correlations }: RuleSet,
): Promise<Rows<Observation>> {
  const logs: EventLog[] = [];
  const wanted = new Set(detections);
  for (const source of new Set([...host.providing(logEvent), ...host.providing(execution)])) {
    const value = await context.load(source);
    if (value === undefined) continue;
    const log = value instanceof EventLog ? value : await processesOf(source, value, sigma);
    logs.push(log);
    for (const [rule, count] of log.hits.dropped) {
      if (!wanted.has(rule)) continue;
      const note = `"${rule.title}" has ${count} matches in ${source.id} beyond the ` +
        `${MAX_DISTINCT} that are listed: narrow the rule`;
      context.gap(gapRow(`${source.id}#${rule.id}`, "sigma", "partial", note));
    }
  }
  const matches = [
    ...detections.flatMap((rule) => singles(rule, logs)),
    ...correlations.flatMap((rule) => bursts(rule, logs)),
  ];
  return lazyRows(matches.sort(byTime), observationOf);
}

const processLogs = new WeakMap<Source, Promise<EventLog>>();

/** The command lines that a source other than a log holds, matched as process creations. */
function processesOf(source: Source, value: unknown, sigma: Sigma): Promise<EventLog> {
  return processLogs.getOrInsertComputed(source, async () => {
    const runs = [...await source.kind.observe?.(value, source, execution, {}) ?? []]
      .filter(execution.is).filter((run) => run.command_line);
    const log = new EventLog({
      at: (ref) => processEvent(runs[ref]),
      cite: (ref) => runs[ref].citations,
      classAt: (ref) => runs[ref].class,
    }, sigma);
    runs.forEach((run, ref) => log.add(processEvent(run), ref));
    return log;
  });
}

function processEvent(run: Observed<typeof execution>): LogEvent {
  const isWindows = /\\|\.exe\b/i.test(`${run.path} ${run.parent}`) ||
    /^"?[a-z]:\\/i.test(run.command_line!);
  // Rules match a program by how its path ends, and memory may give only its name.
  const rooted = (path?: string): string | undefined =>
    !path || /[\\/]/.test(path) ? path : `${isWindows ? "\\" : "/"}${path}`;
  const values = Object.entries({
    Image: rooted(run.path),
    CommandLine: run.command_line,
    ParentImage: rooted(run.parent),
    User: run.user,
    ProcessId: run.pid,
    ParentProcessId: run.parent_pid,
  }).flatMap(([name, value]) => value === undefined ? [] : [[name, String(value)]]);
  const system = { EventRecordID: run.pid?.toString() };
  const type = isWindows ? WINDOWS_PROCESS : LINUX_PROCESS;
  return plainEvent(type, run.time, system, Object.fromEntries(values));
}

function singles(rule: Detection, logs: EventLog[]): Match[] {
  const distinct = new Map<string, Match>();
  for (const log of logs) {
    for (const [key, { ref, lastRef, instant, count }] of log.hits.byRule.get(rule) ?? []) {
      const identity = `${key}\0${identityOf(log.store.at(ref))}`;
      if (distinct.has(identity) && log.recovered.has(ref)) continue;
      const events = [...new Set([ref, lastRef])].map((ref) => ({ log, ref }));
      distinct.set(identity, { rule, instant, events, count });
    }
  }
  return [...distinct.values()];
}

function bursts(rule: Correlation, logs: EventLog[]): Match[] {
  const groups = new Set(logs.flatMap((log) => [...log.hits.counted.get(rule)?.keys() ?? []]));
  return [...groups].flatMap((group) => {
    const all = logs.flatMap((log) =>
      (log.hits.counted.get(rule)?.get(group) ?? []).map((counted) => ({ ...counted, log }))
    );
    const seen = new Set<string>();
    const distinct = all.sort(byTime).filter(({ record, instant }) => {
      const identity = `${record} ${Math.floor(instant / 1000)}`;
      return Number.isNaN(record) || (!seen.has(identity) && seen.add(identity));
    });
    return burstsIn(distinct, rule).map((burst): Match => ({
      rule,
      instant: burst[0].instant,
      events: burst.filter((_, i) => i < MAX_CITED - 1 || i === burst.length - 1),
      count: burst.length,
      values: rule.counted
        ? [...new Set(burst.map(({ value }) => value!))].slice(0, MAX_VALUES)
        : undefined,
    }));
  });
}

function observationOf({ rule, events, count, values }: Match): Observation {
  const citations = events.flatMap(({ log, ref }) => log.store.cite(ref));
  const last = events.at(-1)!.log.store.at(events.at(-1)!.ref).time;
  const [{ log, ref }] = events;
  const sourceClass = log.classAt(ref);
  const event = log.store.at(ref);
  const described = describeEvent(event);
  const fields = fieldsOf(event);
  const mapped = CONTEXT.flatMap((name) => fields.text(name) ? [[name, fields.text(name)]] : []);
  const plain = fields.text("PlainCommand");
  return sigmaMatch.make(sourceClass, citations, {
    rule: rule.id,
    title: rule.title,
    level: rule.level,
    techniques: rule.techniques,
    // Without its folder, which a verifier's copy of the rules may have under another name.
    file: baseName(rule.file),
    count,
    last,
    values,
    path: fields.text("Image"),
    decoded: plain && !Object.values(described.fields).includes(plain) ? plain : undefined,
    ...described,
    fields: { ...described.fields, ...Object.fromEntries(mapped) },
  });
}
