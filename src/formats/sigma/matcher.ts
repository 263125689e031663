import type { EventType, LogEvent } from "../evtx/event.ts";
import { ALL_VALUES, evaluate, type Expression, type Fields, given } from "./expression.ts";
import { categoryRouteOf, leadsTo, type Route } from "./log_sources.ts";
import { prefilterOf } from "./prefilter.ts";
import type { Detection } from "./rules.ts";

/** With fewer rules than this, trying each decodes less of an event than a prefilter does. */
const PREFILTER_FROM = 12;

/** `fields` last only until the call returns. */
type OnMatch = (rule: Detection, fields: Fields) => void;

/** Tries on an event the rules that can match its type. */
export type Plan = (event: LogEvent, onMatch: OnMatch) => void;

/** Gives the plan for a type of event, or `undefined` where no rule can match that type. */
export function plannerOf(rules: Detection[]): (type: EventType) => Plan | undefined {
  const byRoute = new Map<Route, Detection[]>();
  for (const rule of rules) {
    for (const route of rule.routes) byRoute.getOrInsert(route, []).push(rule);
  }
  const plans = new Map<string, Plan | undefined>();
  return (type) =>
    plans.getOrInsertComputed(`${type.channel}\0${type.provider}\0${type.id}`, () => {
      const parts = [...byRoute].filter(([route]) => leadsTo(route, type))
        .flatMap(([route, rules]) => planOf(route, rules, type) ?? []);
      if (parts.length <= 1) return parts[0];
      return (event, onMatch) => parts.forEach((plan) => plan(event, onMatch));
    });
}

function planOf(route: Route, all: Detection[], type: EventType): Plan | undefined {
  const known = new Map([
    ["EventID", String(type.id)],
    ["Provider_Name", type.provider],
  ]);
  const rules: Detection[] = [];
  const rests: Expression[] = [];
  for (const rule of all) {
    const rest = given(rule.expression, known);
    if (rest === false) continue;
    rules.push(rule);
    rests.push(rest);
  }
  if (rules.length === 0) return undefined;
  const every = [...rules.keys()];
  const candidates = rules.length < PREFILTER_FROM ? () => every : prefilterOf(rests);
  const fields = new EventFields(route);
  return (event, onMatch) => {
    if (route.only && !route.only(event)) return;
    fields.moveTo(event);
    for (const index of candidates(fields)) {
      if (evaluate(rests[index], fields)) onMatch(rules[index], fields);
    }
  };
}

/** The values of an event, with those that its category of log source adds. */
export function fieldsOf(event: LogEvent): Fields {
  const fields = new EventFields(categoryRouteOf(event.type) ?? {});
  fields.moveTo(event);
  return fields;
}

interface Slot {
  turn: number;
  text: string | undefined;
  lower: string | undefined;
  read(event: LogEvent): string | undefined;
}

/** Decodes each value of the current event at most once. */
class EventFields implements Fields {
  readonly #slots = new Map<string, Slot>();
  #event!: LogEvent;
  #turn = 0;

  constructor(readonly route: Route) {}

  moveTo(event: LogEvent): void {
    this.#event = event;
    this.#turn++;
  }

  text(name: string): string | undefined {
    return this.#slot(name).text;
  }

  lower(name: string): string | undefined {
    const slot = this.#slot(name);
    return slot.lower ??= slot.text?.toLowerCase();
  }

  #slot(name: string): Slot {
    const slot = this.#slots.get(name) ?? this.#slots.getOrInsert(name, {
      turn: 0,
      text: undefined,
      lower: undefined,
      read: this.#readerOf(name),
    });
    if (slot.turn !== this.#turn) {
      slot.text = slot.read(this.#event);
      slot.lower = undefined;
      slot.turn = this.#turn;
    }
    return slot;
  }

  #readerOf(name: string): Slot["read"] {
    if (name === ALL_VALUES) return (event) => Object.values(event.fields()).join("\n");
    const derive = this.route.fields?.get(name);
    if (derive) return (event) => derive(event, (other) => this.text(other));
    if (name === "Channel") return (event) => event.field(name) ?? event.type.channel;
    const system = name === "ComputerName" ? "Computer" : name;
    // Sigma writes Defender's "Threat Name" as ThreatName or Threat_Name.
    const spaced = name.replace(/(?<=[a-z])_?(?=[A-Z])/g, " ");
    return (event) => event.field(name) ?? event.system(system) ?? event.field(spaced);
  }
}
