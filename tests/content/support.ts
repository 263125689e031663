import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { rules } from "../../src/rules/content/rules.ts";
import { examine } from "../support/agent.ts";

export const MARKER = "HARMLESS-MARKER-7731";
export const RULE = `rule marker { strings: $m = "${MARKER}" ascii wide condition: $m }`;

/** Writes a file below a temporary folder, and gives its path. */
export function put(temp, name, content) {
  mkdirSync(dirname(temp.join(name)), { recursive: true });
  writeFileSync(temp.join(name), content);
  return temp.join(name);
}

/** A run with the rules about content alone. */
export function examineContent(evidence, inputs = {}, options = {}) {
  return examine(evidence, { rules, inputs, ...options });
}

export const gapsOf = ({ coverage }) =>
  coverage.filter(({ status }) => status !== "read" && status !== "absent");
