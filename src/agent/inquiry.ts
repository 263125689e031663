import type { CheckRole } from "../guard/finding.ts";
import { Facts } from "../rules/facts.ts";
import { type CheckSpec, type Lead, type Rule, untestable } from "../rules/rule.ts";
import type { Scope } from "../tools/scope.ts";
import type { Call, Role } from "../tools/tool.ts";
import type { Dispatcher, Execution } from "./dispatcher.ts";
import { narrate } from "./narration.ts";
import { OpenLead } from "./open_lead.ts";

/** Calls that one role wants made, for one reason. */
interface Question {
  why: string;
  calls: Call[];
}

/** What an inquiry is waiting for. */
interface Need {
  role: Role;
  questions: Question[];
}

/** The executions that answer one question. */
interface Answer {
  facts: Facts;
  seq: number[];
}

type Check = CheckSpec<Lead>;
type Work<T> = Generator<Need, T, Execution[][]>;

/** A call's arguments are copied into each leaf that it bears on, so they are kept short. */
const LEADS_PER_CALL = 200;
const VERIFIER_CHECKS: CheckRole[] = ["corroborate", "contradict", "tiebreak"];

/**
 * One rule at work in one scope. It says which calls it needs and moves on when they are answered,
 * so a driver decides when each thing is learnt, and never what follows from it.
 */
export class Inquiry {
  leads: OpenLead[] = [];
  /** Unset once it has finished. */
  need?: Need;
  /** Why its findings may be fewer or weaker than the evidence supports. */
  trouble?: string;
  /** The `seq` of each call of its survey. */
  survey: number[] = [];
  /** Its survey was made, of sources that were read whole. */
  surveyedWhole = false;
  readonly #work = this.#inquire();

  constructor(
    readonly rule: Rule,
    readonly scope: Scope,
    readonly dispatcher: Dispatcher,
    readonly surveyor: Role = rule.analyst,
  ) {
    this.answer([]);
  }

  get id(): string {
    return `${this.rule.id}:${this.scope.id}`;
  }

  /** Takes the executions for each question of `need`, and works until it needs more. */
  answer(executions: Execution[][]): void {
    try {
      this.need = this.#work.next(executions).value ?? undefined;
    } catch (error) {
      this.need = undefined;
      this.trouble = `it stopped: ${error instanceof Error ? error.message : error}`;
    }
  }

  *#inquire(): Work<void> {
    const { rule, scope, surveyor } = this;
    const calls = rule.survey(scope);
    if (calls.length === 0) return;
    this.#handOff("triage", surveyor, "Survey the sources.");
    const [survey] = yield* this.#ask(surveyor, [{ why: `Look for ${rule.id} leads.`, calls }]);
    this.survey = survey.seq;
    this.surveyedWhole = survey.facts.whole;
    this.leads = rule.raise(survey.facts, scope)
      .map((lead) => new OpenLead(`${this.id}:${lead.key}`, lead));
    if (this.leads.length === 0) return;
    const text = `The survey raised ${this.leads.length} of ${rule.id}'s leads in ${scope.id}.`;
    this.dispatcher.log({ event: "reasoning", role: surveyor, text, raised_by: survey.seq });

    const remaining = new Set(rule.checks);
    let role = surveyor;
    for (let live = this.leads; live.length > 0; live = live.filter((open) => !open.closed)) {
      const next = this.#ready(remaining, rule.analyst).length > 0 ? rule.analyst : "verifier";
      if (remaining.size > 0 && next !== role) {
        this.#handOff(role, next, `Test the ${live.length} still open against other sources.`);
        role = next;
      }
      yield* this.#round(remaining, role, live, survey);
      for (const open of live) open.finished = remaining.size === 0;
      narrate(live, role, this.dispatcher.assignment.key).forEach((e) => this.dispatcher.log(e));
      if (remaining.size === 0) return;
    }
  }

  /** Settles the checks that need no call or, when there are none, those that do. */
  *#round(remaining: Set<Check>, role: Role, live: OpenLead[], survey: Answer): Work<void> {
    const free = (): Check | undefined => this.#ready(remaining, role).find((check) => !check.ask);
    const ready = this.#ready(remaining, role);
    if (ready.length === 0 && remaining.size > 0) throw new Error("its checks wait for each other");
    if (free()) {
      for (let check = free(); check; check = free()) {
        this.#settle(check, this.#subjects(check, live), survey);
        remaining.delete(check);
      }
      return;
    }
    const batches = ready.flatMap((check) =>
      inBatches(this.#subjects(check, live)).map((leads) => ({
        check,
        leads,
        why: check.question,
        calls: check.ask!(leads.map((open) => open.lead), this.scope),
      }))
    );
    const answers = yield* this.#ask(role, batches);
    batches.forEach(({ check, leads }, index) => this.#settle(check, leads, answers[index]));
    for (const check of ready) remaining.delete(check);
  }

  *#ask(role: Role, questions: Question[]): Work<Answer[]> {
    const idle = questions.every(({ calls }) => calls.length === 0);
    const answers = idle ? questions.map(() => []) : yield { role, questions };
    return answers.map((executions) => {
      const failed = executions.find(({ result }) => result.error);
      if (failed) this.trouble ??= `${failed.call.tool.name} failed: ${failed.result.error}`;
      return {
        facts: new Facts(executions.map(({ result }) => result)),
        seq: executions.map(({ seq }) => seq),
      };
    });
  }

  #ready(remaining: Set<Check>, role: Role): Check[] {
    const waiting = new Set<string | undefined>([...remaining].map((check) => check.id));
    return [...remaining].filter((check) =>
      VERIFIER_CHECKS.includes(check.role) === (role === "verifier") &&
      ![...check.after ?? [], check.resolves].some((id) => waiting.has(id))
    );
  }

  #subjects(check: Check, live: OpenLead[]): OpenLead[] {
    return live.filter(({ closed, lead, settled }) =>
      !closed &&
      (!check.resolves || settled.get(check.resolves)?.result === "holds") &&
      (check.applies?.(lead, settled, this.scope) ?? true)
    );
  }

  #settle(check: Check, leads: OpenLead[], { facts, seq }: Answer): void {
    const error = facts.results.find((result) => result.error)?.error;
    for (const open of leads) {
      if (open.closed) continue;
      const outcome = check.settle(open.lead, facts, open.settled, this.scope);
      const byAbsence = outcome.result === "refuted" && outcome.observations.length === 0;
      const unsure = `${outcome.reason} But a source was not read whole.`;
      open.settle(check, byAbsence && !facts.whole ? untestable(unsure) : outcome, seq);
      if (error && !open.closed) open.leaveUnfinished(`A call for ${check.id} failed: ${error}`);
    }
  }

  #handOff(from: Role, to: Role, text: string): void {
    const { rule, scope } = this;
    this.dispatcher.log({ event: "handoff", from, to, rule: rule.id, scope: scope.id, text });
  }
}

function inBatches(leads: OpenLead[]): OpenLead[][] {
  return Array.from(
    { length: Math.ceil(leads.length / LEADS_PER_CALL) },
    (_, index) => leads.slice(index * LEADS_PER_CALL, (index + 1) * LEADS_PER_CALL),
  );
}
