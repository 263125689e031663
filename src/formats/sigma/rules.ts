// https://github.com/SigmaHQ/sigma-specification/tree/main/specification
import { z } from "zod";
import { parseCondition } from "./condition.ts";
import { documentsIn } from "./documents.ts";
import {
  ALL_VALUES,
  type Expression,
  ForeignRule,
  join,
  testsIn,
  UnsupportedRule,
} from "./expression.ts";
import { type Route, routesOf } from "./log_sources.ts";
import { compileItem, type Libraries, librariesFor, type Value } from "./modifiers.ts";

export interface RuleFile {
  name: string;
  text: string;
}

export interface Heading {
  /** The name of its file. */
  file: string;
  /** Its `id`, or else its `name`, or else its title. */
  id: string;
  name?: string;
  title: string;
  level: z.infer<typeof Level>;
  techniques: string[];
}

/** A rule that matches single events. */
export interface Detection extends Heading {
  routes: Route[];
  expression: Expression;
  /** The fields that it tests, and those that it asks to be shown. */
  fields: string[];
  /** Unset for a rule that only feeds correlations. */
  reports: boolean;
  feeds: Correlation[];
}

export interface Correlation extends Heading {
  groupBy: string[];
  /** The field whose distinct values are counted. Without it, events are. */
  counted?: string;
  atLeast: number;
  milliseconds: number;
}

export interface RuleSet {
  detections: Detection[];
  correlations: Correlation[];
  /** One that is `foreign` could have matched no event of Windows. */
  unsupported: { file: string; title?: string; reason: string; foreign?: boolean }[];
}

const UNITS: Record<string, number> = { s: 1e3, m: 6e4, h: 36e5, d: 864e5, w: 6048e5 };
const Level = z.enum(["informational", "low", "medium", "high", "critical"]);
const Text = z.union([z.string(), z.number().transform(String)], "it is missing, or is not text");
const Texts = z.union([z.array(Text), Text.transform((text) => [text])]);
const Name = z.string().nullish();

const Document = z.object({
  title: Text,
  id: Text.nullish(),
  name: Text.nullish(),
  level: z.string().toLowerCase().pipe(Level).nullish(),
  tags: Texts.nullish(),
  fields: Texts.nullish(),
  logsource: z.object({ product: Name, category: Name, service: Name }).optional(),
  detection: z.looseObject({ condition: Texts }).optional(),
  taxonomy: z.literal("sigma", "only Sigma's own names for fields are known").nullish(),
  generate: z.boolean().optional(),
  correlation: z.strictObject({
    type: z.enum(["event_count", "value_count"], "only event_count and value_count are supported"),
    rules: Texts,
    "group-by": Texts.default([]),
    timespan: z.string().regex(/^\d+[smhdw]$/, "it must be like 30s, 10m, 2h or 1d"),
    generate: z.boolean().optional(),
    condition: z.strictObject(
      { gt: z.number().optional(), gte: z.number().optional(), field: z.string().optional() },
      "only gt or gte, and one field, are supported",
    ),
  }).optional(),
});
type Document = z.infer<typeof Document>;

/** Compiles rule files. Each rule is either in the set or named in `unsupported`, with why. */
export async function loadRules(files: RuleFile[], proven = false): Promise<RuleSet> {
  const libraries = await librariesFor(files.map(({ text }) => text), proven);
  const set: RuleSet = { detections: [], correlations: [], unsupported: [] };
  const foreigners = new Map<string | undefined, ForeignRule>();
  const attempt = (file: string, raw: Record<string, unknown>, work: () => void): void => {
    try {
      work();
    } catch (error) {
      if (!(error instanceof UnsupportedRule)) throw error;
      const foreign = error instanceof ForeignRule;
      if (foreign) {
        for (const name of [raw.id, raw.name]) foreigners.set(name?.toString(), error);
      }
      set.unsupported.push({ file, title: raw.title?.toString(), reason: error.message, foreign });
    }
  };
  const waiting: [string, Document][] = [];
  for (const { name: file, text } of files) {
    attempt(file, {}, () => {
      for (const raw of documentsIn(text)) {
        attempt(file, raw, () => {
          const document = validated(raw);
          if (document.correlation) waiting.push([file, document]);
          else set.detections.push(detectionOf(file, document, libraries));
        });
      }
    });
  }
  const generated = new Set<Detection>();
  for (const [file, document] of waiting) {
    attempt(file, document, () => {
      const { rules, generate = document.generate } = document.correlation!;
      if (rules.length > 0 && rules.every((name) => foreigners.has(name))) {
        throw foreigners.get(rules[0]);
      }
      const bases = new Set(rules.map((name) => baseOf(name, file, set.detections)));
      const correlation = correlationOf(file, document);
      set.correlations.push(correlation);
      for (const base of bases) {
        base.feeds.push(correlation);
        if (generate) generated.add(base);
        base.reports = generated.has(base);
      }
    });
  }
  return set;
}

function validated(raw: Record<string, unknown>): Document {
  if (raw.action) throw new UnsupportedRule("rule collections are obsolete: write whole rules");
  if (raw.filter) throw new UnsupportedRule("filters are not supported: put it in the rule");
  const { data, error } = Document.safeParse(raw, { jitless: true });
  if (data) return data;
  const [{ path, message }] = error.issues;
  throw new UnsupportedRule(`${path.join(".") || "it is not a rule"}: ${message}`);
}

function headingOf(file: string, { id, name, title, level, tags }: Document): Heading {
  const techniques = (tags ?? []).flatMap((tag) =>
    /^attack\.(t\d{4}(\.\d{3})?)$/i.exec(tag)?.[1] ?? []
  );
  return {
    file,
    id: id ?? name ?? title,
    name: name ?? undefined,
    title,
    level: level ?? "medium",
    techniques: techniques.map((technique) => technique.toUpperCase()),
  };
}

function detectionOf(file: string, document: Document, libraries: Libraries): Detection {
  if (!document.detection) throw new UnsupportedRule("it has no detection and no correlation");
  const routes = routesOf(document.logsource ?? {});
  const { condition, timeframe: _, ...named } = document.detection;
  const selections = new Map(
    Object.entries(named).map(([name, selection]) => [name, selectionOf(selection, libraries)]),
  );
  const expression = join("or", condition.map((text) => parseCondition(text, selections)));
  const tested = testsIn(expression).flatMap((test) => test.fields);
  const fields = [...new Set([...tested, ...document.fields ?? []])];
  return { ...headingOf(file, document), routes, expression, fields, reports: true, feeds: [] };
}

/** A map is all of its items, a list is any of its members, and a bare value is a keyword. */
function selectionOf(selection: unknown, libraries: Libraries): Expression {
  if (selection === null || (typeof selection === "object" && !Object.keys(selection).length)) {
    throw new UnsupportedRule("it has an empty selection");
  }
  if (Array.isArray(selection)) {
    return join("or", selection.map((member) => selectionOf(member, libraries)));
  }
  if (isValue(selection)) return compileItem(ALL_VALUES, [String(selection)], libraries);
  const items = Object.entries(selection as object).map(([key, given]) => {
    const values: unknown[] = [given].flat();
    if (!values.every(isValue)) throw new UnsupportedRule(`${key} must have plain values`);
    return compileItem(key, values.length > 0 ? values : [null], libraries);
  });
  return join("and", items);
}

function isValue(value: unknown): value is Value {
  return value === null || typeof value !== "object";
}

function baseOf(name: string, file: string, detections: Detection[]): Detection {
  const named = detections.filter((rule) => rule.id === name || rule.name === name);
  const base = named.find((rule) => rule.file === file) ?? named[0];
  if (base) return base;
  throw new UnsupportedRule(`it counts ${name}, which is not a supported detection rule`);
}

function correlationOf(file: string, document: Document): Correlation {
  const { type, timespan, "group-by": groupBy, condition: { gt, gte, field } } = document
    .correlation!;
  const atLeast = gt === undefined ? gte : Math.max(gt + 1, gte ?? 0);
  if (atLeast === undefined) throw new UnsupportedRule("its condition needs gt or gte");
  if (type === "value_count" && !field) throw new UnsupportedRule("its condition needs a field");
  return {
    ...headingOf(file, document),
    groupBy,
    counted: type === "value_count" ? field : undefined,
    atLeast,
    milliseconds: parseInt(timespan) * UNITS[timespan.at(-1)!],
  };
}
