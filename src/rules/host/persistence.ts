import { baseName } from "../../formats/text.ts";
import { byPath } from "../../formats/windows_path.ts";
import { isInstaller, isProtected } from "../../tools/host/places.ts";
import { execution } from "../../tools/host_observations.ts";
import { listAutoruns, listExecutions, listPresence } from "../../tools/host_tools.ts";
import { detailedAutorun, detailedPresence } from "../../tools/windows/observations.ts";
import type { Facts } from "../facts.ts";
import { type CheckSpec, defineRule, holds, refuted, type Rule, untestable } from "../rule.ts";
import { type Autorun, type Oddity, oddityOf, targetOf } from "./autoruns.ts";
import {
  isPlausible,
  namesOf,
  ranAt,
  recordsRun,
  spelling,
  surveyTraces,
  traceAt,
  type Traced,
} from "./trace.ts";
import { tiebreaker, timesDisagree } from "./verifier.ts";

interface Persisting extends Traced {
  /** Every record of it, the one that says most first. */
  records: Autorun[];
  oddity: Oddity;
}

const MECHANISMS = {
  "run-key": { noun: "Run key", technique: "T1547.001" },
  service: { noun: "service", technique: "T1543.003" },
  task: { noun: "scheduled task", technique: "T1053.005" },
};

/** Outside a profile, where an administrator would leave one for every user. */
const SCRIPT = /^\\(users\\public|windows)\\.*\.(ps1|bat|cmd)$/;

const isEvent = (record: Autorun): boolean => record.class.startsWith("evtx");

function raise(facts: Facts): Persisting[] {
  const identity = (record: Autorun): string =>
    `${record.mechanism}:${baseName(record.name).toLowerCase()}:${targetOf(record)}`;
  // Event 7045 gives a service's display name, and the hive its key's.
  const grouping = (record: Autorun): string =>
    record.mechanism === "service" && !isProtected(targetOf(record))
      ? targetOf(record)
      : identity(record);
  return [...Map.groupBy(facts.of(detailedAutorun), grouping).values()].flatMap((group) => {
    const records = group.toSorted((a, b) => Number(isEvent(a)) - Number(isEvent(b)));
    const trace = traceAt(facts, targetOf(records[0]));
    const oddity = oddityOf(records[0], trace);
    if (!oddity) return [];
    return { key: identity(records[0]), observations: records.slice(0, 5), records, trace, oddity };
  });
}

function startsByItself(record: Autorun): boolean {
  if (record.mechanism === "service") return /^(boot|system|automatic)$/.test(record.start ?? "");
  return record.enabled !== false && record.triggers?.length !== 0;
}

const commandRan: CheckSpec<Persisting> = {
  id: "ran",
  role: "corroborate",
  question: "Does an artifact record that what it starts has run?",
  ask(leads, scope) {
    const unseen = leads.filter(({ trace }) => trace.runs.length === 0);
    return unseen.length === 0 ? [] : [
      listPresence.call({ ...namesOf(unseen, scope), kinds: ["prefetch"] }),
      ...unseen.map(({ records: [record] }) =>
        listExecutions.call({
          host: scope.host,
          names: [programName(record)],
          contains: argumentsOf(record).slice(0, 200) || undefined,
        })
      ),
    ];
  },
  settle({ trace, records: [record] }, facts) {
    const given = argumentsOf(record).toLowerCase();
    const isBy = (path = ""): boolean => {
      const [seen, own] = [byPath({ path }), byPath(record)];
      return own.startsWith("\\") ? seen === own : baseName(seen) === programName(record);
    };
    const run = given &&
      facts.of(execution).find((one) =>
        isBy(one.path) && one.command_line?.toLowerCase().includes(given)
      );
    if (run) return holds(`${ranAt(run)}, with the same arguments.`, run);
    // That a shell ran says nothing of this command.
    if (isProtected(trace.path) && given) {
      return untestable("No command line in the evidence matches.");
    }
    const loaded = facts.where(detailedPresence, byPath, trace.path)
      .find(({ loaded_by }) => isBy(loaded_by));
    if (loaded) return holds(`Prefetch has ${loaded.loaded_by} loading it.`, loaded);
    return recordsRun({
      ...trace,
      runs: [...trace.runs, ...facts.where(execution, byPath, trace.path)],
    });
  },
};

/** A command may leave out the extension. */
function programName(record: Autorun): string {
  return baseName(byPath(record)).replace(/^[^.]*$/, "$&.exe");
}

function argumentsOf({ command, path }: Autorun): string {
  return command.slice(command.indexOf(path) + path.length).replace(/^"/, "").trim();
}

/** A Run key, service or task starts something that installed software would not. */
export const persistence: Rule = defineRule<Persisting>({
  id: "persistence",
  kind: "persistence",
  techniques: Object.values(MECHANISMS).map(({ technique }) => technique),
  analyst: "disk",
  scope: "host",
  survey: (host) =>
    host.providing(detailedAutorun).length > 0
      ? [listAutoruns.call({ host: host.id }), ...surveyTraces(host)]
      : [],
  raise,
  checks: [
    {
      id: "unusual",
      role: "premise",
      question: "Is it unlike the autoruns that honest software makes?",
      settle: ({ oddity, trace, records: [record] }) =>
        oddity.isCommon
          ? untestable(
            `${
              spelling(trace, record.command)
            } ${oddity.text}. Some honest software does the same.`,
            record,
          )
          : holds(`${spelling(trace, record.command)} ${oddity.text}.`, record),
    },
    {
      id: "left-by-installer",
      role: "explain",
      question: "Is it a step that an installer left to be run once?",
      applies: ({ records: [{ mechanism }] }) => mechanism === "run-key",
      settle({ records: [record], trace, oddity }) {
        const isOnce = /runonce/i.test(record.location) && oddity.isCommon;
        return isOnce && isInstaller(trace.path)
          ? holds(`${record.location} runs ${baseName(trace.path)} once.`, record)
          : refuted(`${record.location} is no such step.`, record);
      },
    },
    {
      id: "administrators-task",
      role: "explain",
      question: "Is it a script that an administrator scheduled?",
      applies: ({ records: [{ mechanism }], trace }) =>
        mechanism === "task" && SCRIPT.test(trace.path),
      settle: ({ records: [record] }) =>
        untestable("Administrators leave scripts in such folders too. Read the script.", record),
    },
    {
      id: "set-to-start",
      role: "establish",
      question: "Does a hive, a task's definition or an event have it set to start by itself?",
      settle({ records }) {
        const [record] = records;
        return startsByItself(record)
          ? holds(
            `${record.location} has "${record.name}" start ${record.command.slice(0, 300)}`,
            record,
          )
          : untestable("It is disabled or starts on demand, or its record does not say.", record);
      },
    },
    {
      id: "install-logged",
      role: "corroborate",
      question: "Does a source of another class record the same autorun?",
      applies: ({ records: [{ mechanism }] }) => mechanism !== "run-key",
      settle({ records }) {
        const other = records.find((record) => record.class !== records[0].class);
        return other
          ? holds(`${other.location} records "${other.name}" at ${other.time}.`, other)
          : untestable("No other source records it.");
      },
    },
    commandRan,
    timesDisagree,
    tiebreaker,
  ],
  describe({ records, trace, oddity }) {
    const [{ mechanism, name, location, command, user, time }] = records;
    const { noun, technique } = MECHANISMS[mechanism];
    const path = spelling(trace, command);
    const logged = records.find(isEvent)?.time;
    return {
      title: `The ${noun} "${name}" names ${path}, which ${oddity.text}`,
      severity: oddity.isCommon ? "low" : "high",
      techniques: [technique],
      subject: { mechanism, name, path, location, command, user },
      time: [logged, time].find(isPlausible) ?? null,
      // A key's time is that of its last write, to any value.
      details: {
        time_is: logged ? "when it was installed" : time && "the latest that it can have been set",
      },
    };
  },
});
