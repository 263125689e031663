import { isGap } from "../guard/coverage.ts";
import { rank, type Scored, type Standing, type Theories } from "../guard/theory.ts";
import { type Catalogue, loadCatalogue } from "../rules/theories/catalogue.ts";
import type { Dispatcher } from "./dispatcher.ts";
import type { Outline } from "./drafts.ts";
import { Inquiry } from "./inquiry.ts";

type Finding = Outline["finding"];

/** The score that a theory needs to be worth testing, and the lead that it needs over the next. */
const LEAST_SCORE = 3;
const LEAST_MARGIN = 1.25;

/** Keeps the competing theories scored, and sets the loop to disprove whichever leads. */
export class Theorist {
  readonly #catalogue: Catalogue;
  /** The inquiries opened for each search. */
  readonly #searches = new Map<string, Inquiry[]>();
  readonly #challenged = new Set<string>();
  #told = "{}";
  #leader?: string;

  constructor(readonly dispatcher: Dispatcher) {
    this.#catalogue = loadCatalogue(dispatcher.assignment.job.inputs.theories);
  }

  /** Scores the theories again, and logs any change. */
  review(findings: Finding[]): void {
    const ranking = rank(this.#catalogue.theories, findings);
    const scores = Object.fromEntries(ranking.filter((t) => t.score).map((t) => [t.id, t.score]));
    if (JSON.stringify(scores) === this.#told) return;
    const [before, leading] = [this.#leader, leaderOf(ranking)?.id];
    const displaced = before === leading ? undefined : before;
    [this.#told, this.#leader] = [JSON.stringify(scores), leading];
    this.dispatcher.log({ event: "theories", role: "verifier", scores, leading, displaced });
  }

  /** Opens the searches that could disprove the leading theory, unless that has been done. */
  async challenge(findings: Finding[]): Promise<Inquiry[]> {
    const leader = leaderOf(rank(this.#catalogue.theories, findings));
    if (!leader || this.#challenged.has(leader.id)) return [];
    this.#challenged.add(leader.id);
    const { searchRule } = await import("../rules/theories/search.ts");
    const { inventory } = this.dispatcher;
    const leads = new Set(leader.for.flatMap((seen) => seen.leads));
    // A time past the year 9999 is a forged or damaged one, and says nothing of when to look.
    const dated = findings.filter(({ lead, time }) => leads.has(lead) && /^\d/.test(time ?? ""));
    const fresh = this.#searchesOf(leader.id).filter((id) => !this.#searches.has(id));
    const text = `${leader.title} leads. Search for what would disprove it: ${fresh.join(", ")}.`;
    if (fresh.length > 0) this.dispatcher.log({ event: "reasoning", role: "verifier", text });
    return fresh.flatMap((id) => {
      const inquiries = [...Map.groupBy(dated, ({ host }) => host)].map(([host, own]) => {
        const times = own.map(({ time }) => time!);
        const rule = searchRule(this.#catalogue.searches.get(id)!, leader.id, times);
        return new Inquiry(rule, inventory.host(host), this.dispatcher, "verifier");
      });
      this.#searches.set(id, inquiries);
      return inquiries;
    });
  }

  conclude(findings: Finding[]): Theories {
    const ranking = rank(this.#catalogue.theories, findings).map((scored) =>
      this.#standing(scored)
    );
    const doubt = doubtAbout(ranking, findings);
    if (doubt) return { conclusion: "undetermined", reason: doubt, ranking };
    const [{ id, title, score }, next] = ranking;
    const reason = `${title} scores ${score}, against ${next.score} for the next theory.`;
    return { conclusion: id, reason, ranking };
  }

  #standing(scored: Scored): Standing {
    const { coverage } = this.dispatcher.inventory;
    const { needs } = this.#catalogue.theories.find(({ id }) => id === scored.id)!;
    const unavailable = needs.flatMap((kind) => {
      const rows = coverage.filter((row) => row.kind === kind && row.status !== "absent");
      if (rows.length === 0) return `no ${kind} source`;
      return rows.some(isGap) ? `a ${kind} source was not read whole` : [];
    });
    const searches = this.#searchesOf(scored.id).map((id) => ({
      question: this.#catalogue.searches.get(id)!.question,
      result: this.#resultOf(this.#searches.get(id)),
    }));
    return { ...scored, searches, unavailable };
  }

  #searchesOf(theory: string): string[] {
    return this.#catalogue.theories.find(({ id }) => id === theory)!.searches;
  }

  #resultOf(inquiries?: Inquiry[]): Standing["searches"][number]["result"] {
    if (!inquiries || inquiries.some(({ need }) => need)) return "not run";
    if (inquiries.some(({ leads }) => leads.length > 0)) return "found";
    const searched = inquiries.length > 0 && inquiries.every(({ surveyedWhole }) => surveyedWhole);
    return searched ? "nothing found" : "untestable";
  }
}

function leaderOf([first]: Scored[]): Scored | undefined {
  return first.score >= LEAST_SCORE ? first : undefined;
}

/** Why no theory can be named, if none can. */
function doubtAbout(ranking: Standing[], findings: Finding[]): string | undefined {
  const [first, second] = ranking;
  if (!leaderOf(ranking)) return "The findings give no theory enough support.";
  if (first.score < second.score * LEAST_MARGIN) {
    return `The findings do not separate these: ${first.title}; ${second.title}.`;
  }
  if (first.searches.some(({ result }) => result === "not run")) {
    return `${first.title} leads, but the searches against it were not run.`;
  }
  const leads = new Set(first.for.flatMap((seen) => seen.leads));
  const onlyOdd = findings.every(({ lead, verdict }) => !leads.has(lead) || verdict === "anomaly");
  return onlyOdd ? `${first.title} leads, but on anomalies alone.` : undefined;
}
