import { canonicalAddress, reachOf } from "./addresses.ts";
import { isPublicName } from "./domains.ts";
import type { IndicatorKind } from "./kinds.ts";

interface Indicator {
  kind: IndicatorKind;
  /** In one spelling, so that equal indicators compare equal. */
  value: string;
  /** Where its spelling lies in the text, in characters. */
  index: number;
  length: number;
}

/** Public suffixes that, outside a URL or a mail address, more often end a file's name. */
const FILE_ENDING =
  /\.(zip|mov|cab|java|py|sh|pl|pm|md|rs|so|ps|pf|mk|ml|ac|am|in|ax|sys|map|data|run)$/;
/** By the number of hex digits. */
export const HASH_KINDS: Record<number, IndicatorKind> = { 32: "md5", 40: "sha1", 64: "sha256" };

// Each repetition is bounded, or can start only where a word does, so the time is linear.
const URLS = /\b(?:https?|ftps?|wss?):\/\/[^\s"'<>`\\^{|}]{1,2048}/gi;
const EMAILS = /(?<![\w.+-])[\w.+-]{1,64}@([a-z\d.-]{3,253})(?<![.-])/gi;
const NAMES =
  /(?<![\w.\\/@%-])(?:[a-z\d][a-z\d-]{0,62}\.){1,12}[a-z][a-z\d-]{1,62}(?![\w@(-]|\.\w)/gi;
const IPV4 = /(?<![\w.]|version\W{1,3})\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)/gi;
const IPV6 = /(?<![\w:.])[\da-f]{4}(?::[\da-f]{0,4}){2,7}(?![\w:]|\.\d)/gi;
const HEX = /\b[\da-f]{32,64}\b/gi;
const PATHS =
  /(?:\b[a-z]:|(?<!\\)\\\\[\w.$-]{1,255}|%\w{1,30}%)\\(?:[^\\/:*?"<>|\r\n\t]{1,255}\\){0,30}[^\\/:*?"<>|\r\n\t]{1,255}?\.[a-z]\w{1,4}\b(?!\.\w)/gi;

/** The addresses, domains, URLs, mail addresses, hashes and Windows paths in a text, in order. */
export function findIndicators(text: string): Indicator[] {
  const found: Indicator[] = [];
  const add = (kind: IndicatorKind, value: string, index: number, length = value.length): void =>
    void found.push({ kind, value, index, length });

  for (const { 0: match, index } of text.matchAll(URLS)) {
    const spelled = match.replace(/[.,;:!?)\]]{1,8}$/, "");
    const host = URL.parse(spelled)?.hostname;
    if (!host) continue;
    add("url", spelled, index);
    if (isPublicName(host)) add("domain", host, index, spelled.length);
  }
  for (const { 0: match, 1: host, index } of text.matchAll(EMAILS)) {
    if (isPublicName(host)) add("email", match.toLowerCase(), index);
  }
  for (const { 0: match, index } of text.matchAll(NAMES)) {
    const name = match.toLowerCase();
    // Mixed case is code: `System.IO`, `Microsoft.Net`.
    const oneCase = match === name || match === match.toUpperCase();
    if (oneCase && !FILE_ENDING.test(name) && isPublicName(name)) add("domain", name, index);
  }
  for (const { 0: match, index } of [...text.matchAll(IPV4), ...text.matchAll(IPV6)]) {
    const address = canonicalAddress(match);
    // `6.0.0.0` is a version, and `255.255.0.0` a mask.
    if (!address || /\.0\.0$|^255\./.test(address) || reachOf(address) === "special") continue;
    add("address", address, index, match.length);
  }
  for (const { 0: match, index } of text.matchAll(HEX)) {
    const kind = HASH_KINDS[match.length];
    if (kind && /\d/.test(match) && /[a-f]/i.test(match)) add(kind, match.toLowerCase(), index);
  }
  for (const { 0: match, index } of text.matchAll(PATHS)) add("path", match, index);
  return found.sort((a, b) => a.index - b.index);
}
