/** A rule asks for something that we cannot evaluate. The message says what. */
export class UnsupportedRule extends Error {
  override name = "UnsupportedRule";
}

/** A rule is for a log that no Windows machine keeps, such as a cloud's or a proxy's. */
export class ForeignRule extends UnsupportedRule {}

/** The values of one event, under the names that rules use. */
export interface Fields {
  text(name: string): string | undefined;
  lower(name: string): string | undefined;
}

/** The field that keywords search: all of an event's values. */
export const ALL_VALUES = "";

interface Test {
  op: "test";
  /** The fields that it reads. `needles` are about the first. */
  fields: string[];
  holds(fields: Fields): boolean;
  /** Lower-case texts, one of which the field must hold for the test to pass. */
  needles?: string[];
}

export type Expression =
  | boolean
  | Test
  | { op: "and" | "or"; terms: Expression[] }
  | { op: "not"; term: Expression };

/** Joins terms, and drops what constants decide. */
export function join(op: "and" | "or", all: Expression[]): Expression {
  const decisive = op === "or";
  if (all.includes(decisive)) return decisive;
  const terms = all.filter((term) => term !== !decisive);
  return terms.length > 1 ? { op, terms } : terms[0] ?? !decisive;
}

export function not(term: Expression): Expression {
  return typeof term === "boolean" ? !term : { op: "not", term };
}

export function evaluate(expression: Expression, fields: Fields): boolean {
  if (typeof expression === "boolean") return expression;
  if (expression.op === "test") return expression.holds(fields);
  if (expression.op === "not") return !evaluate(expression.term, fields);
  const decisive = expression.op === "or";
  for (const term of expression.terms) if (evaluate(term, fields) === decisive) return decisive;
  return !decisive;
}

/** What is left to decide once some fields are known. */
export function given(expression: Expression, known: ReadonlyMap<string, string>): Expression {
  if (typeof expression === "boolean") return expression;
  if (expression.op === "not") return not(given(expression.term, known));
  if (expression.op !== "test") {
    return join(expression.op, expression.terms.map((term) => given(term, known)));
  }
  if (!expression.fields.every((name) => known.has(name))) return expression;
  return expression.holds({
    text: (name) => known.get(name),
    lower: (name) => known.get(name)?.toLowerCase(),
  });
}

export function testsIn(expression: Expression): Test[] {
  if (typeof expression === "boolean") return [];
  if (expression.op === "test") return [expression];
  return expression.op === "not" ? testsIn(expression.term) : expression.terms.flatMap(testsIn);
}
