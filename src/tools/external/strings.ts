import { z } from "zod";
import { EvidenceError, slice } from "../../evidence/byte_source.ts";
import { detached } from "../../formats/detached.ts";
import { IndicatorKind } from "../../formats/indicators/kinds.ts";
import type { Context } from "../context.ts";
import { SourceArgument } from "../filter.ts";
import { defineObservation, lazyRows, type ObservationType } from "../observation.ts";
import { ArgumentError, defineTool, type Tool } from "../tool.ts";
import { argv } from "./argv.ts";
import { remembered } from "./cache.ts";
import { identityOf } from "./places.ts";
import { covering, lines } from "./runner.ts";

const MAX_ROWS = 500_000;
const MAX_SHOWN = 1000;
/** `flag` is what GNU strings calls it, and `width` the bytes of a character. */
const ENCODINGS = [
  { name: "ascii", flag: "s", width: 1 },
  { name: "utf-16le", flag: "l", width: 2 },
];

const REGION = {
  source: SourceArgument,
  start: z.number().int().nonnegative().default(0).describe("The first byte to read."),
  length: z.number().int().positive().optional().describe("Bytes to read. All, without it."),
};
type Region = z.infer<z.ZodObject<typeof REGION>>;

interface Text {
  text: string;
  offset: number;
  encoding: typeof ENCODINGS[number];
}

const string: ObservationType<{ text: string; encoding: string }> = defineObservation("string");
const indicator: ObservationType<{ kind: IndicatorKind; value: string; count: number }> =
  defineObservation("indicator");

export const extractStrings: Tool = defineTool({
  name: "extract_strings",
  description: "Lists a file's runs of ASCII characters, stored in one byte each or as UTF-16.",
  proves: "The file holds the text. Packed, encrypted and non-Latin text is not seen.",
  roles: ["disk", "memory"],
  binaries: ["strings"],
  input: {
    ...REGION,
    min_length: z.number().int().min(3).max(256).default(6),
    contains: z.string().optional().describe("Only strings with this text, in any case."),
  },
  async run({ min_length, contains = "", ...region }, context) {
    const wanted = contains.toLowerCase();
    const found = await cached(context, region, ["strings", min_length, wanted], async () => {
      const kept: Text[] = [];
      await eachString(context, region, min_length, ({ text, offset, encoding }) => {
        const at = text.toLowerCase().indexOf(wanted);
        if (at < 0) return;
        const from = text.length > MAX_SHOWN ? Math.max(0, at - MAX_SHOWN / 2) : 0;
        const shown = detached(text.slice(from, from + MAX_SHOWN));
        const count = kept.push({ text: shown, offset: offset + from * encoding.width, encoding });
        if (count > MAX_ROWS) throw tooMany("strings", "`contains`, `start` or `length`");
      });
      return kept.sort((a, b) => a.offset - b.offset);
    });
    return {
      observations: lazyRows(found, ({ text, offset, encoding }) => {
        const cited = { source: region.source, offset, length: text.length * encoding.width };
        return string.make("content", [cited], { text, encoding: encoding.name });
      }),
    };
  },
});

export const extractIocs: Tool = defineTool({
  name: "extract_iocs",
  description: "Lists the addresses, domains, URLs, mail addresses, hashes and paths in a file.",
  proves: "The file holds the text, first at the cited bytes. It is not shown to be used, or bad.",
  roles: ["disk", "memory", "network"],
  binaries: ["strings"],
  input: { ...REGION, kinds: z.array(IndicatorKind).optional().describe("Only these kinds.") },
  async run({ kinds = IndicatorKind.options, ...region }, context) {
    const { findIndicators } = await import("../../formats/indicators/indicators.ts");
    const found = await cached(context, region, ["indicators", kinds], async () => {
      type Tally = {
        kind: IndicatorKind;
        value: string;
        count: number;
        offset: number;
        length: number;
      };
      const tallies = new Map<string, Tally>();
      await eachString(context, region, 5, ({ text, offset, encoding: { width } }) => {
        for (const { kind, value, index, length } of findIndicators(text)) {
          if (!kinds.includes(kind)) continue;
          const place = { offset: offset + index * width, length: length * width };
          const own = detached(value);
          const tally = tallies.getOrInsert(`${kind} ${own}`, {
            kind,
            value: own,
            count: 0,
            ...place,
          });
          tally.count++;
          if (place.offset < tally.offset) Object.assign(tally, place);
        }
        if (tallies.size > MAX_ROWS) throw tooMany("indicators", "`kinds`, `start` or `length`");
      });
      return [...tallies.values()].sort((a, b) => a.offset - b.offset);
    });
    return {
      observations: lazyRows(
        found,
        ({ offset, length, ...fields }) =>
          indicator.make("content", [{ source: region.source, offset, length }], fields),
      ),
    };
  },
});

async function eachString(
  context: Context,
  { source, start, length = Infinity }: Region,
  minimum: number,
  take: (found: Text) => void,
): Promise<void> {
  const whole = await context.inventory.bytes(source);
  if (start > whole.size) throw new ArgumentError(`${source} has only ${whole.size} bytes.`);
  const stdin = { id: source, bytes: slice(whole, start, length) };
  for (const encoding of ENCODINGS) {
    const args = argv`-a -t d -n ${minimum} -e ${encoding.flag}`;
    const { problem } = await lines(context, { binary: "strings", args, stdin }, (line) => {
      const [, offset, text] = /^ *(\d+) (.*)$/s.exec(line) ?? [];
      if (text) take({ text, offset: start + Number(offset), encoding });
    });
    if (problem) throw new EvidenceError(problem);
  }
}

async function cached<T>(
  context: Context,
  { source, start, length }: Region,
  question: unknown[],
  work: () => Promise<T>,
): Promise<T> {
  const content = await identityOf(context, source, await context.inventory.bytes(source));
  const key = JSON.stringify([content, start, length, question]);
  return covering(context, source, "strings", () => remembered(context, key, work));
}

function tooMany(what: string, ways: string): ArgumentError {
  return new ArgumentError(`There are more than ${MAX_ROWS} ${what}. Narrow them with ${ways}.`);
}
