// https://github.com/SigmaHQ/sigma-specification/blob/main/specification/sigma-appendix-modifiers.md
import { Buffer } from "node:buffer";
import type ipaddr from "ipaddr.js";
import { type Expression, type Fields, join, not, UnsupportedRule } from "./expression.ts";
import {
  ANY,
  hasWildcard,
  longestLiteral,
  matcherOf,
  parsePattern,
  withAnyDash,
} from "./pattern.ts";

export type Value = string | number | boolean | null;

/** Each is loaded only when some rule has the modifier that needs it. */
export interface Libraries {
  re?(source: string): (text: string) => boolean;
  cidr?: typeof ipaddr;
}

/** The regular expressions of rules that are `proven` to load are compiled only when first used. */
export async function librariesFor(texts: string[], proven: boolean): Promise<Libraries> {
  const uses = (modifier: RegExp): boolean => texts.some((text) => modifier.test(text));
  const re2 = uses(/\|re\b/) ? (await import("re2js")).RE2JS : undefined;
  return {
    re: re2 && ((source) => {
      let regex = proven ? undefined : re2.compile(source);
      return (text) => (regex ??= re2.compile(source)).test(text);
    }),
    cidr: uses(/\|cidr\b/) ? (await import("ipaddr.js")).default : undefined,
  };
}

const COMPARISONS: Record<string, (value: number, limit: number) => boolean> = {
  gt: (value, limit) => value > limit,
  gte: (value, limit) => value >= limit,
  lt: (value, limit) => value < limit,
  lte: (value, limit) => value <= limit,
};

const PLACEMENTS: Record<string, (value: string, other: string) => boolean> = {
  contains: (value, other) => value.includes(other),
  startswith: (value, other) => value.startsWith(other),
  endswith: (value, other) => value.endsWith(other),
};

/** A number that is exact as a double. Longer ones are masks, and are compared as text. */
const HEX = /^0x[\da-f]{1,13}$/i;

const REGEX_FLAGS = new Map(
  Object.entries({ i: "i", ignorecase: "i", m: "m", multiline: "m", s: "s", dotall: "s" }),
);

/** One line of a selection, such as `CommandLine|contains|all` with its values. */
export function compileItem(key: string, values: Value[], libraries: Libraries): Expression {
  const [field, ...given] = key.split("|");
  const modifiers = given.filter((modifier) => !["all", "neq", "cased"].includes(modifier));
  const cased = given.includes("cased");
  const all = given.includes("all");
  const isText = (value: Value): boolean =>
    value !== null &&
    (modifiers.length > 0 || (typeof value === "string" && !(field && HEX.test(value))));
  const isSpecial = ["re", "cidr", "exists", "fieldref"].includes(modifiers[0]) ||
    Object.hasOwn(COMPARISONS, modifiers[0]);
  const texts = isSpecial ? [] : values.filter(isText).map((value) =>
    // A keyword is sought anywhere in the event.
    patternsOf(String(value), field ? modifiers : [...modifiers, "contains"])
  );
  const terms = [
    ...(all ? texts : texts.length > 0 ? [texts.flat()] : [])
      .map((patterns) => patternTest(field, patterns, cased)),
    ...(isSpecial ? values : values.filter((value) => !isText(value))).map((value): Expression => ({
      op: "test",
      fields: modifiers[0] === "fieldref" ? [field, String(value)] : [field],
      holds: valueTest(field, value, modifiers, cased, libraries),
    })),
  ];
  const item = join(all ? "and" : "or", terms);
  return given.includes("neq") ? not(item) : item;
}

function patternTest(field: string, patterns: string[], cased: boolean): Expression {
  const lower = patterns.map((pattern) => pattern.toLowerCase());
  const matchers = (cased ? patterns : lower).map(matcherOf);
  return {
    op: "test",
    fields: [field],
    needles: lower.map(longestLiteral),
    holds(fields: Fields): boolean {
      const value = cased ? fields.text(field) : fields.lower(field);
      if (value !== undefined) { for (const matches of matchers) if (matches(value)) return true; }
      return false;
    },
  };
}

/** The patterns that a value stands for, with its modifiers applied from left to right. */
function patternsOf(value: string, modifiers: string[]): string[] {
  let patterns = [parsePattern(value)];
  let encode = (text: string): Buffer => Buffer.from(text);
  let isWide = false;
  for (const modifier of modifiers) {
    if (modifier === "contains") patterns = patterns.map((pattern) => ANY + pattern + ANY);
    else if (modifier === "startswith") patterns = patterns.map((pattern) => pattern + ANY);
    else if (modifier === "endswith") patterns = patterns.map((pattern) => ANY + pattern);
    else if (modifier === "windash") patterns = patterns.map(withAnyDash);
    else if (["wide", "utf16le", "utf16be", "utf16"].includes(modifier)) {
      isWide = true;
      encode = (text) => {
        const bytes = Buffer.from(modifier === "utf16" ? `\ufeff${text}` : text, "utf16le");
        return modifier === "utf16be" ? bytes.swap16() : bytes;
      };
    } else if (modifier === "base64" || modifier === "base64offset") {
      if (patterns.some(hasWildcard)) {
        throw new UnsupportedRule("a wildcard cannot be base64-encoded");
      }
      patterns = patterns.map(encode).flatMap((bytes) =>
        modifier === "base64" ? bytes.toString("base64") : base64AtAnyOffset(bytes)
      );
      isWide = false;
    } else throw unknownModifier(modifier);
  }
  if (isWide) throw new UnsupportedRule("a UTF-16 modifier must be followed by a base64 one");
  return patterns;
}

/** The characters that depend on these bytes alone, at each of their three alignments. */
function base64AtAnyOffset(bytes: Buffer): string[] {
  return [0, 1, 2].map((shift) =>
    Buffer.concat([Buffer.alloc(shift), bytes]).toString("base64")
      .slice(Math.ceil(shift * 8 / 6), Math.floor((shift + bytes.length) * 8 / 6))
  );
}

function valueTest(
  field: string,
  value: Value,
  [modifier, ...rest]: string[],
  cased: boolean,
  libraries: Libraries,
): (fields: Fields) => boolean {
  const ifPresent = (test: (text: string) => boolean) => (fields: Fields): boolean => {
    const text = fields.text(field);
    return text !== undefined && test(text);
  };
  if (value === null) return (fields) => fields.text(field) === undefined;
  if (modifier === "re") return ifPresent(regexTest(String(value), rest, libraries.re!));
  if (modifier === "fieldref" && (rest.length === 0 || Object.hasOwn(PLACEMENTS, rest.join()))) {
    const fits = PLACEMENTS[rest[0]] ?? Object.is;
    const read = cased ? "text" : "lower";
    return (fields) => {
      const [text, other] = [fields[read](field), fields[read](String(value))];
      return text !== undefined && other !== undefined && fits(text, other);
    };
  }
  if (rest.length > 0) throw unknownModifier(`${modifier}|${rest.join("|")}`);
  if (modifier === "cidr") return ifPresent(rangeTest(String(value), libraries.cidr!));
  if (modifier === "exists") {
    if (typeof value !== "boolean") throw new UnsupportedRule("exists takes true or false");
    return (fields) => (fields.text(field) !== undefined) === value;
  }
  if (typeof value === "boolean") return (fields) => fields.lower(field) === String(value);
  const number = Number(value);
  if (Number.isNaN(number)) throw new UnsupportedRule(`${modifier} takes a number, not "${value}"`);
  const compare = COMPARISONS[modifier] ?? Object.is;
  return ifPresent((text) => text !== "" && compare(Number(text), number));
}

/** RE2 runs in linear time, so that evidence cannot stall a rule. */
function regexTest(
  source: string,
  modifiers: string[],
  compile: NonNullable<Libraries["re"]>,
): (text: string) => boolean {
  const flags = modifiers.map((modifier) => {
    if (!REGEX_FLAGS.has(modifier)) throw unknownModifier(`re|${modifier}`);
    return `(?${REGEX_FLAGS.get(modifier)})`;
  });
  try {
    // RE2 writes \u0041 as \x{0041}.
    const spelled = source.replace(
      /\\(?:u([\da-fA-F]{4})|.)/g,
      (all, code) => code ? `\\x{${code}}` : all,
    );
    return compile(flags.join("") + spelled);
  } catch (error) {
    throw new UnsupportedRule(`its regular expression is not RE2: ${(error as Error).message}`);
  }
}

function rangeTest(cidr: string, addresses: typeof ipaddr): (text: string) => boolean {
  if (!addresses.isValidCIDR(cidr)) throw new UnsupportedRule(`"${cidr}" is not a CIDR range`);
  const [network, bits] = addresses.parseCIDR(cidr);
  return (text) => {
    if (!/[.:]/.test(text) || !addresses.isValid(text)) return false;
    // Windows logs IPv4 clients of a dual-stack service as ::ffff:10.0.0.1.
    const address = network.kind() === "ipv4" ? addresses.process(text) : addresses.parse(text);
    return address.kind() === network.kind() && address.match(network, bits);
  };
}

function unknownModifier(modifier: string): UnsupportedRule {
  return new UnsupportedRule(`the modifier ${modifier} is not supported`);
}
