// Most rules need some text in some field. One pass over each field finds the few rules whose
// texts are all there, so the cost of an event hardly grows with the number of rules.
import type { Expression, Fields } from "./expression.ts";

/** One of these must be found. */
type Clause = { field: string; needle: string }[];

interface Needle {
  text: string;
  /** Where in it the gram lies that it is filed under. */
  at: number;
  /** Pairs of a rule's index, and the bit of the clause that this meets. */
  meets: number[];
  /** The last event that held it. */
  seen: number;
}

const GRAM = 4;
const BITS = 16;
const MAX_CLAUSES = 4;

/** Gives, for an event, the indexes of the expressions that can be true of it, in order. */
export function prefilterOf(expressions: Expression[]): (fields: Fields) => number[] {
  const needles = new Map<string, Map<string, Needle>>();
  const wanted = Uint8Array.from(expressions, (expression, index) => {
    const clauses = clausesOf(expression).slice(0, MAX_CLAUSES);
    clauses.forEach((clause, bit) => {
      for (const { field, needle: text } of clause) {
        needles.getOrInsertComputed(field, () => new Map())
          .getOrInsertComputed(text, () => ({ text, at: 0, meets: [], seen: 0 }))
          .meets.push(index, 1 << bit);
      }
    });
    return (1 << clauses.length) - 1;
  });
  const tables = [...needles].map(([field, all]) => ({ field, ...tableOf(all.values()) }));
  const always = [...wanted.keys()].filter((index) => wanted[index] === 0);
  const met = new Uint8Array(wanted.length);
  let event = 0;

  return (fields) => {
    event++;
    const touched: number[] = [];
    for (const { field, slots, buckets } of tables) {
      const text = fields.lower(field) ?? "";
      for (let i = 0, gram = 0; i < text.length; i++) {
        gram = gram << 8 ^ text.charCodeAt(i) & 0xff;
        const slot = slots[slotOf(gram)];
        if (slot === 0) continue;
        for (const needle of buckets[slot]) {
          if (needle.seen === event || !text.startsWith(needle.text, i + 1 - GRAM - needle.at)) {
            continue;
          }
          needle.seen = event;
          for (let k = 0, { meets } = needle; k < meets.length; k += 2) {
            if (met[meets[k]] === 0) touched.push(meets[k]);
            met[meets[k]] |= meets[k + 1];
          }
        }
      }
    }
    if (touched.length === 0) return always;
    const candidates = touched.filter((index) => met[index] === wanted[index]);
    for (const index of touched) met[index] = 0;
    return candidates.length === 0 ? always : [...always, ...candidates].sort((a, b) => a - b);
  };
}

/** What must be found for an expression to be true, the most telling clause first. */
function clausesOf(expression: Expression): Clause[] {
  if (typeof expression === "boolean" || expression.op === "not") return [];
  if (expression.op === "test") {
    const { fields: [field], needles } = expression;
    const usable = needles?.every((needle) => needle.length >= GRAM);
    return usable ? [needles!.map((needle) => ({ field, needle }))] : [];
  }
  const terms = expression.terms.map(clausesOf);
  if (expression.op === "and") return terms.flat().sort((a, b) => shortest(b) - shortest(a));
  return terms.every(([best]) => best) ? [terms.flatMap(([best]) => best)] : [];
}

function shortest(clause: Clause): number {
  return clause.reduce((least, { needle }) => Math.min(least, needle.length), Infinity);
}

/** Files each needle under the gram that the fewest needles have, as evidence rarely has it either. */
function tableOf(all: Iterable<Needle>): { slots: Uint32Array; buckets: Needle[][] } {
  const needles = Array.from(all, (needle) => ({ needle, grams: slotsIn(needle.text) }));
  const counts = new Uint32Array(1 << BITS);
  for (const { grams } of needles) for (const slot of grams) counts[slot]++;
  const slots = new Uint32Array(1 << BITS);
  const buckets: Needle[][] = [[]];
  for (const { needle, grams } of needles) {
    grams.forEach((slot, at) => {
      if (counts[slot] < counts[grams[needle.at]]) needle.at = at;
    });
    buckets[slots[grams[needle.at]] ||= buckets.push([]) - 1].push(needle);
  }
  return { slots, buckets };
}

function slotsIn(text: string): number[] {
  const slots: number[] = [];
  for (let i = 0, gram = 0; i < text.length; i++) {
    gram = gram << 8 ^ text.charCodeAt(i) & 0xff;
    if (i >= GRAM - 1) slots.push(slotOf(gram));
  }
  return slots;
}

function slotOf(gram: number): number {
  return Math.imul(gram, 0x9e3779b1) >>> 32 - BITS;
}
