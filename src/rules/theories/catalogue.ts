import { basename } from "node:path";
import { z } from "zod";
import { Theory } from "../../guard/theory.ts";
import { filesAt } from "../../tools/inputs.ts";
import bundled from "./bundled.json" with { type: "json" };

const Values = z.record(z.string(), z.array(z.union([z.string(), z.number(), z.boolean()])));

/** A look at the time around a theory's findings, for something that would tell against it. */
export const Search = z.strictObject({
  /** Also the kind of the finding that it makes. */
  id: Theory.shape.id,
  question: z.string(),
  title: z.string(),
  in: z.enum(["logon", "execution", "autorun", "connection", "file-access"]),
  names: z.array(z.string()).optional(),
  /** Each of these fields must have one of its values, in any case. */
  where: Values.default({}),
  unless: Values.default({}),
  /** A field that must hold a public address. */
  public: z.string().optional(),
  minutes_before: z.number().int().nonnegative().max(10_000_000),
  techniques: z.array(z.string()).default([]),
  /** What it finds is ordinary, and is listed as `explained`. */
  innocent: z.boolean().default(false),
});
export type Search = z.infer<typeof Search>;

const TheoryFile = z.strictObject({
  format: z.literal("probative-theories/1"),
  theories: z.array(Theory).default([]),
  searches: z.array(Search).default([]),
});
type TheoryFile = z.infer<typeof TheoryFile>;

export interface Catalogue {
  theories: Theory[];
  searches: Map<string, Search>;
}

/** The bundled theories and the user's. One with an id that is taken replaces the earlier one. */
export function loadCatalogue(paths: string[]): Catalogue {
  const own = paths.flatMap(filesAt).filter((path) =>
    paths.includes(path) || /\.json$/i.test(path)
  );
  if (paths.length > 0 && own.length === 0) throw new Error("--theories names no .json file.");
  const files = [TheoryFile.parse(bundled), ...own.map(readTheoryFile)];
  const byId = <T extends { id: string }>(all: T[]): Map<string, T> =>
    new Map(all.map((item) => [item.id, item]));
  const theories = [...byId(files.flatMap((file) => file.theories)).values()];
  const searches = byId(files.flatMap((file) => file.searches));
  for (const theory of theories) {
    const missing = theory.searches.find((id) => !searches.has(id));
    if (missing) {
      throw new Error(`The theory ${theory.id} names a search, ${missing}, that no file has.`);
    }
  }
  return { theories, searches };
}

function readTheoryFile(path: string): TheoryFile {
  try {
    return TheoryFile.parse(JSON.parse(new TextDecoder().decode(Deno.readFileSync(path))));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
    throw new Error(`Cannot read the theories in ${basename(path)} (UTF-8 JSON): ${cause}`);
  }
}
