import type { Leaf } from "../custody/schemas.ts";
import { canonicalAddress, reachOf } from "../formats/indicators/addresses.ts";
import { isPublicName } from "../formats/indicators/domains.ts";
import { findIndicators } from "../formats/indicators/indicators.ts";
import type { IndicatorKind } from "../formats/indicators/kinds.ts";
import { isEverydayProgram, isWindowsProgram, RUNNABLE } from "../formats/indicators/programs.ts";
import { baseName } from "../formats/text.ts";
import { comparablePath } from "../formats/windows_path.ts";
import type { Exhibit, Finding } from "../guard/finding.ts";
import { serviceAt } from "../tools/browser/services.ts";
import type { Citation } from "../tools/observation.ts";

/** Something to look for on other machines. */
export interface Indicator {
  type: IndicatorKind | "process";
  value: string;
  /** The ids of the findings that name it. */
  findings: string[];
  /** Where the first of them saw it. */
  citation: Citation;
  /** An address that means something only inside its own network. */
  private?: true;
}

type Named = [type: Indicator["type"], value: string];

/** Fields that name the victim, the evidence or a bystander. */
const BYSTANDER = /^(client|computer|user|source|volume|parent|rule|recipients?|to)$|^source_/;
const HOST = /^(destination|domain|host|server)$/;
const PATH = /^(path|file|image|process|name)$/;
const HASH = /^(md5|sha1|sha256)$/;
/** Findings that are about a file for what it is, and not for what was done to it. */
const ABOUT_CONTENT = ["yara", "indicator"];

/** The indicators in a run's findings at `anomaly` or above, each once, by type and value. */
export function indicatorsOf(leaves: Pick<Leaf, "finding" | "observations">[]): Indicator[] {
  const all = new Map<string, Indicator>();
  for (const { finding, observations } of leaves) {
    if (finding.verdict === "explained" || finding.verdict === "clean") continue;
    const cited = observations.filter(({ citations }) => citations.length > 0);
    if (cited.length === 0) continue;
    const texts = cited.map(({ fields }) => JSON.stringify(fields).toLowerCase());
    for (const [type, value] of namedBy(finding, observations)) {
      const spelled = JSON.stringify(value).slice(1, -1).toLowerCase();
      const seen = cited[texts.findIndex((text) => text.includes(spelled))] ?? cited[0];
      const key = `${type} ${type === "path" ? comparablePath(value) : value}`;
      const { findings } = all.getOrInsert(key, {
        type,
        value,
        findings: [],
        citation: placeOf(seen),
        ...type === "address" && reachOf(value) === "private" && { private: true },
      });
      if (!findings.includes(finding.id)) findings.push(finding.id);
    }
  }
  return [...all.keys()].sort().map((key) => all.get(key)!);
}

function namedBy({ kind, subject, members = [] }: Finding, observations: Exhibit[]): Named[] {
  const named = [...valuesIn([subject, members], "")].filter(([type, value]) => {
    if (type !== "path" && type !== "process") return true;
    // A document that was encrypted, wiped or taken is no sign of anything elsewhere.
    const isDocument = /\.\w+$/.test(value) && !RUNNABLE.test(value);
    if (isWindowsProgram(value) || isEverydayProgram(value)) return false;
    return (!isDocument || ABOUT_CONTENT.includes(kind));
  });
  const paths = new Set(
    named.flatMap(([type, path]) => type === "path" ? comparablePath(path) : []),
  );
  const hashes = observations
    .filter(({ fields: { path } }) => typeof path === "string" && paths.has(comparablePath(path)))
    .flatMap(({ fields }) => [...valuesIn(fields.hashes, "")]).filter(([type]) => HASH.test(type));
  return [...named, ...hashes];
}

function* valuesIn(value: unknown, field: string): Generator<Named> {
  if (typeof value === "string") yield* valuesOf(value, field);
  else if (Array.isArray(value)) { for (const item of value) yield* valuesIn(item, field); }
  else if (typeof value === "object" && value !== null) {
    const fields = value as Record<string, unknown>;
    const program = fields.path ?? fields.name;
    if (fields.pid && typeof program === "string") {
      yield ["process", baseName(program).toLowerCase()];
    }
    for (const [name, inner] of Object.entries(fields)) {
      if (!BYSTANDER.test(name)) yield* valuesIn(inner, name);
    }
  }
}

function valuesOf(text: string, field: string): Named[] {
  const address = canonicalAddress(text);
  if (address) return reachOf(address) === "special" ? [] : [["address", address]];
  // The upload page of Gmail or Dropbox is the same for everyone.
  if (serviceAt(text)) return [];
  if (HOST.test(field)) return isPublicName(text) ? [["domain", text.toLowerCase()]] : [];
  if (PATH.test(field)) return /^([a-z]:|%\w+%)?[\\/]./i.test(text) ? [["path", text]] : [];
  // Any bytes in hex look like a hash, so only a field that is named for one holds one.
  return findIndicators(text).filter(({ kind }) => !HASH.test(kind) || kind === field)
    .map(({ kind, value }) => [kind, value]);
}

function placeOf({ citations: [first] }: Exhibit): Citation {
  return "row" in first
    ? first
    : { source: first.source, offset: first.offset, length: first.length };
}
