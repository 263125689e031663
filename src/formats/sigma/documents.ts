// @ts-types="@types/js-yaml"
import yaml from "js-yaml";
import { UnsupportedRule } from "./expression.ts";

/** With aliases, a few lines can stand for billions of values, or hold themselves. */
const MAX_VALUES = 200_000;
const MAX_DEPTH = 32;

const { types } = yaml as unknown as { types: Record<"null" | "bool" | "merge", yaml.Type> };

/** Only what reads back the same is a number, so `0123`, `1.10`, `1e5` and dates stay as written. */
const NUMBER = new yaml.Type("tag:yaml.org,2002:float", {
  kind: "scalar",
  resolve: (text: string) => /\d$/.test(text) && String(Number(text)) === text,
  construct: Number,
});
const SCHEMA = yaml.FAILSAFE_SCHEMA.extend({
  implicit: [types.null, types.bool, types.merge, NUMBER],
});

/** The documents of a YAML file, without the empty ones. */
export function documentsIn(text: string): Record<string, unknown>[] {
  try {
    const documents = yaml.loadAll(text, null, { schema: SCHEMA }).filter((one) => one !== null);
    if (documents.length === 0) throw new Error("it is empty");
    requireBounded(documents);
    return documents as Record<string, unknown>[];
  } catch (error) {
    const [reason] = (error as Error).message.split("\n", 1);
    throw new UnsupportedRule(`it is not a rule in YAML: ${reason}`);
  }
}

function requireBounded(documents: unknown[]): void {
  let values = 0;
  const count = (value: unknown, depth: number): void => {
    if (++values > MAX_VALUES) throw new Error(`it stands for more than ${MAX_VALUES} values`);
    if (depth > MAX_DEPTH) throw new Error("it is nested too deeply");
    if (typeof value !== "object") return;
    for (const inner of Object.values(value ?? {})) count(inner, depth + 1);
  };
  count(documents, 0);
}
