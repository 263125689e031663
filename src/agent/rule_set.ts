import { basename, join } from "node:path";
import { sha256, startDigest } from "../crypto/digest.ts";
import { entriesAt, type InputEntry } from "../tools/inputs.ts";
import type { Job } from "../tools/job.ts";
import type { Conclusion } from "./messages.ts";

/** The folders of `src/` between the evidence and a verdict. */
const DERIVING = ["evidence", "formats", "tools", "rules", "guard", "agent"];

/**
 * Hashes all that findings are derived with: the code, its data, and the user's rules and lists.
 * Under equal hashes the same evidence gives the same findings, so a verifier may demand them.
 */
export function hashRuleSet(job: Job): Pick<Conclusion, "rule_set" | "fingerprints"> {
  const digest = startDigest().update(job.dateOrder ?? "");
  let bundled = "";
  const { nsrl, symbols, ...rules } = job.inputs;
  const code = DERIVING.map((folder) => join(import.meta.dirname!, "..", folder));
  for (const { name, path } of filesIn([...code, ...Object.values(rules).flat()])) {
    const bytes = Deno.readFileSync(path);
    digest.update(`${name}\0${bytes.length}\0`).update(bytes);
    if (basename(path) === "fingerprints.json") bundled ||= new TextDecoder().decode(bytes);
  }
  // These run to hundreds of gigabytes, so their names and sizes stand for them.
  for (const { name, path } of filesIn([...nsrl, ...symbols])) {
    digest.update(`${name}\0${Deno.statSync(path).size}\0`);
  }
  return {
    rule_set: digest.digest("hex"),
    fingerprints: sha256(bundled + (job.fingerprints ?? "")),
  };
}

/** Names count as well as bytes, since findings and coverage quote them. */
function filesIn(paths: string[]): InputEntry[] {
  return paths.flatMap((path) => entriesAt(path)).filter(({ isFile }) => isFile);
}
