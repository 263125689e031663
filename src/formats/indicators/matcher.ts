import ipaddr from "ipaddr.js";
import { comparablePath } from "../windows_path.ts";
import { canonicalAddress } from "./addresses.ts";
import type { Listed } from "./list.ts";

const WORDS = /[\p{L}\p{N}_][\p{L}\p{N}_.@+-]*/gu;
const IPV6 = /(?<![\w:])[\da-f]{0,4}(:[\da-f]{0,4}){2,7}(?![\w:.])/g;
const END = "(?![\\w\\\\-]|\\.\\w)";

/**
 * Gives the indicators that a text holds. Each is filed under one of its words, so the time does not
 * grow with the list, and `evil.com` is found in `a.evil.com` and not in `notevil.com`.
 */
export function matcherOf<T extends Listed>(indicators: T[]): (text: string) => T[] {
  const isPattern = ({ kind }: T): boolean => ["url", "path", "name"].includes(kind);
  const byWord = Map.groupBy(
    indicators,
    (one) => isPattern(one) ? wordsOf(needleOf(one)).at(one.kind === "url" ? 0 : -1) : one.value,
  );
  const networks = indicators.filter(({ kind }) => kind === "network")
    .map((one) => ({ one, range: ipaddr.parseCIDR(one.value) }));
  const patterns = new Map<T, RegExp>();
  const fits = (one: T, text: string): boolean => {
    if (!isPattern(one)) return true;
    const pattern = patterns.getOrInsertComputed(one, patternOf);
    if (one.kind !== "path") return pattern.test(text);
    return pattern.test(text.replaceAll("/", "\\")) || pattern.test(comparablePath(text));
  };

  return (spelled) => {
    const text = spelled.toLowerCase();
    const found = new Set<T>();
    const sixes = (text.match(IPV6) ?? []).flatMap((word) => canonicalAddress(word) ?? []);
    for (const word of [...wordsOf(text), ...sixes]) {
      for (const one of byWord.get(word) ?? []) if (fits(one, text)) found.add(one);
      for (let at = word.length - 1; at > 0; at--) {
        if (word[at] !== "." && word[at] !== "@") continue;
        byWord.get(word.slice(at + 1))?.forEach((one) => one.kind === "domain" && found.add(one));
      }
      if (networks.length === 0 || !canonicalAddress(word)) continue;
      const address = ipaddr.parse(word);
      for (const { one, range } of networks) {
        if (address.kind() === range[0].kind() && address.match(range)) found.add(one);
      }
    }
    return [...found];
  };
}

function wordsOf(text: string): string[] {
  return (text.match(WORDS) ?? []).map((word) => word.endsWith(".") ? word.slice(0, -1) : word);
}

/** A URL is the same under any scheme, and a path on any drive. */
function needleOf({ kind, value }: Listed): string {
  if (kind === "path") return comparablePath(value);
  return value.toLowerCase().replace(/^\w+:\/\/|\/$/g, "");
}

function patternOf(indicator: Listed): RegExp {
  const needle = needleOf(indicator).split("%username%").map(RegExp.escape).join("[^\\\\]+");
  if (indicator.kind === "url") return new RegExp(`(?<![\\w.-])${needle}${END}`);
  const start = indicator.kind === "path" ? `(?<=^|\\b[a-z]:|[\\s"'=])` : `(?<=^|[\\s"'=:,\\\\/])`;
  return new RegExp(start + needle + END);
}
