import { readFileSync } from "node:fs";
import { corpus } from "../support/needs.ts";

/** The rows of a table under the corpus's `expected/`, by column name. */
export function table(...parts) {
  const [names, ...rows] = readFileSync(corpus("expected", ...parts), "utf8").trimEnd()
    .split("\n").map((line) => line.split("\t"));
  return rows.map((cells) => Object.fromEntries(names.map((name, i) => [name, cells[i]])));
}
