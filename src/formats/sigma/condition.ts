import { type Expression, join, not, UnsupportedRule } from "./expression.ts";
import { matcherOf, parsePattern } from "./pattern.ts";

const MAX_TOKENS = 1000;

/** Parses a condition over named selections. `not` binds tightest, then `and`, then `or`. */
export function parseCondition(text: string, selections: Map<string, Expression>): Expression {
  if (text.includes("|")) {
    throw new UnsupportedRule("aggregation in a condition is obsolete: write a correlation rule");
  }
  const tokens = text.match(/[()]|[^\s()]+/g) ?? [];
  if (tokens.length > MAX_TOKENS) throw new UnsupportedRule("its condition is too long");
  let at = 0;
  const accept = (word: string): boolean => tokens[at]?.toLowerCase() === word && ++at > 0;
  const malformed = (): Error => new UnsupportedRule(`its condition is malformed: ${text}`);

  function chain(op: "and" | "or", term: () => Expression): Expression {
    const terms = [term()];
    while (accept(op)) terms.push(term());
    return join(op, terms);
  }

  const either = (): Expression => chain("or", () => chain("and", operand));

  function operand(): Expression {
    if (accept("not")) return not(operand());
    if (accept("(")) {
      const inner = either();
      if (!accept(")")) throw malformed();
      return inner;
    }
    const word = tokens[at++];
    if (word === undefined) throw malformed();
    if (!accept("of")) return named(word, (name) => name === word)[0];
    const pattern = tokens[at++];
    if (pattern === undefined || !/^(1|any|all)$/i.test(word)) throw malformed();
    const matches = matcherOf(parsePattern(pattern === "them" ? "*" : pattern));
    // A name that starts with an underscore is taken only by a pattern that does.
    const terms = named(
      pattern,
      (name) => matches(name) && (name[0] !== "_" || pattern[0] === "_"),
    );
    return join(word.toLowerCase() === "all" ? "and" : "or", terms);
  }

  function named(spelled: string, fits: (name: string) => boolean): Expression[] {
    const found = [...selections].filter(([name]) => fits(name)).map(([, term]) => term);
    if (found.length > 0) return found;
    throw new UnsupportedRule(`its condition names ${spelled}, which it does not define`);
  }

  const expression = either();
  if (at < tokens.length) throw malformed();
  return expression;
}
