import { type ByteSource, read } from "../../evidence/byte_source.ts";
import { Engine, type Match } from "../../formats/yara/engine.ts";
import type { Context } from "../context.ts";
import type { Observed } from "../observation.ts";
import type { Scope } from "../scope.ts";
import { gapRow } from "../source.ts";
import { type ContentFile, examineEach, filesOf } from "./files.ts";
import { textsOf } from "./inputs.ts";
import { hashesOf, measureEntropy } from "./measure.ts";
import { yaraMatch } from "./observations.ts";
import { programsIn } from "./programs.ts";
import { spacesOf } from "./spaces.ts";

const MiB = 1024 * 1024;
/** YARA-X takes a file whole, into WebAssembly's 4 GiB. */
const MAX_WHOLE = 256 * MiB;
const PIECE = 64 * MiB;
const OVERLAP = MiB;
/** A loose rule matches every file. */
const MAX_MATCHES = 1000;

type Found = Observed<typeof yaraMatch>;

/** What the user's rules match among a host's files or, with `only`, those at or below one id. */
export async function scanFiles(context: Context, host: Scope, only?: string): Promise<Found[]> {
  const ruleFiles = textsOf(context, "yara", /\.(yara?|yr|rules?)$/i);
  for (const { name } of ruleFiles.filter(({ text }) => !/\b(rule\s|include\s*")/.test(text))) {
    context.gap(gapRow(name, "yara", "failed", "it holds no rule"));
  }
  using engine = new Engine(ruleFiles, context.signal);
  for (const [file, all] of Map.groupBy(await engine.start(), ({ file }) => file)) {
    context.gap(gapRow(file, "yara", "unsupported", all.map(({ reason }) => reason).join("; ")));
  }

  const found: Found[] = [];
  const counts = new Map<string, number>();
  const places = new Set<string>();
  const isWanted = ({ id }: ContentFile): boolean => !only || `${id}/`.startsWith(`${only}/`);
  const files = Iterator.from([await filesOf(context, host), await carvedOf(context, host, only)])
    .flatMap((some) => some).filter(isWanted);
  await examineEach(context, only ?? host.id, "yara", files, async (file, bytes) => {
    const isWhole = bytes.size <= MAX_WHOLE;
    const matches = await (isWhole ? engine.scan(read(bytes), file.path) : inPieces(engine, bytes));
    const listed = matches.filter(({ rule, rule_file, strings }) => {
      // A deleted program is met again where it is carved.
      const place = JSON.stringify([rule, rule_file, file.cite(strings[0]?.offset ?? 0, 1)]);
      if (file.state === "carved" && places.has(place)) return false;
      places.add(place);
      const name = `${rule_file}#${rule}`;
      return counts.set(name, (counts.get(name) ?? 0) + 1).get(name)! <= MAX_MATCHES;
    });
    if (listed.length > 0) found.push(...await observe(context, file, bytes, listed));
    if (isWhole) return;
    return `its ${bytes.size} bytes are scanned in pieces of 64 MiB, so a rule about the whole may miss`;
  });
  for (const [name, count] of counts) {
    const note = `it matches ${count} files, and ${MAX_MATCHES} are listed: narrow the rule`;
    if (count > MAX_MATCHES) context.gap(gapRow(name, "yara", "partial", note));
  }
  return found;
}

/** The programs in free space. Memory images and wiped partitions are scanned as files. */
async function carvedOf(context: Context, host: Scope, only?: string): Promise<ContentFile[]> {
  const carved = [];
  for (const space of await spacesOf(context, host)) {
    const isWanted = !only || only.startsWith(`${space.id}/carved`) ||
      `${space.id}/`.startsWith(`${only}/`);
    if (space.nature === "free" && isWanted) carved.push(await programsIn(context, space));
  }
  return carved.flat();
}

/** Only matches that rest on strings count, since a piece's size and start are not the file's. */
async function inPieces(engine: Engine, bytes: ByteSource): Promise<Match[]> {
  const first = new Map<string, Match>();
  for (let base = 0; base < bytes.size; base += PIECE) {
    for (const match of await engine.scan(read(bytes, base, PIECE + OVERLAP), "")) {
      if (match.strings.length === 0) continue;
      const strings = match.strings.map((one) => ({ ...one, offset: base + one.offset }));
      first.getOrInsert(`${match.rule_file}#${match.rule}`, { ...match, strings });
    }
  }
  return [...first.values()];
}

async function observe(
  context: Context,
  { id, path, state, cite, record }: ContentFile,
  bytes: ByteSource,
  matches: Match[],
): Promise<Found[]> {
  context.inventory.addView(id, bytes);
  const isWhole = bytes.size <= MAX_WHOLE;
  const hashes = isWhole ? await hashesOf(bytes, context) : null;
  const entropy = isWhole ? (await measureEntropy(bytes, context)).entropy : null;
  return matches.map((match) => {
    const places = match.strings.length > 0
      ? match.strings
      : [{ offset: 0, length: Math.min(bytes.size, 64) }];
    const citations = places.flatMap(({ offset, length }) => cite(offset, length));
    const fields = { ...match, file: id, path, state, size: bytes.size, hashes, entropy };
    return yaraMatch.make("content", [...citations, ...record ? [record] : []], fields);
  });
}
