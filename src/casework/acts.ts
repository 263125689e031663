// What a person does to a case. No agent, driver or MCP tool can import this.
import { existsSync, rmSync } from "node:fs";
import { userInfo } from "node:os";
import { basename, dirname, join } from "node:path";
import { attempt } from "../custody/files.ts";
import { type Key, sameKey } from "../custody/key.ts";
import { chooseKey, type KeyChoice } from "../custody/key_file.ts";
import { type Case, caseFrom, continuing, currentRuns, openCase } from "./case.ts";
import {
  type CaseFinding,
  type Decision,
  digestOf,
  isUndecided,
  leadOf,
  reviewOf,
} from "./findings.ts";
import { appendToLog, startLog } from "./log.ts";
import { placeFor } from "./place.ts";
import { type Act, CASE_FORMAT } from "./schemas.ts";

/** Who acts, and the key that vouches for it. */
export interface Actor {
  by: string;
  key: Key;
}

export interface ActorChoice extends KeyChoice {
  /** Without it, the user's login name. */
  by?: string;
}

/** The holder of an open case's key. */
export function actorIn(held: Case, choice: ActorChoice): Actor {
  ensureOpen(held);
  const key = chooseKey({ demoKey: held.key.class === "demo" && !choice.keyFile, ...choice });
  if (sameKey(key.publicKey, held.publicKey)) return { by: nameIn(choice), key };
  throw new Error(
    `Case ${held.id} is signed with key ${held.key.id}, and this is key ${key.name.id}. ` +
      "Name the case's key with --key-file.",
  );
}

/** Makes a case, whole or not at all. `name` is its id, or the path of a new folder. */
export function initCase(
  name: string,
  options: ActorChoice & { title?: string; client?: string },
): Case {
  const folder = placeFor(name);
  const id = basename(folder);
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._ -]{0,63}$/u.test(id)) {
    throw new Error(`"${name}" cannot name a case. Use up to 64 letters, digits, "-", "_" or ".".`);
  }
  if (existsSync(folder)) throw new Error(`${folder} exists. Choose another id.`);
  if (Deno.env.get("PROBATIVE_CONTAINER") && name === id && !Deno.env.get("PROBATIVE_CASES")) {
    throw new Error("A case made in a container is lost with it. Give a path in a mounted folder.");
  }
  const { title = id, client = null } = options;
  const [by, key] = [nameIn(options), chooseKey(options)];
  const init = { format: CASE_FORMAT, id, title, client, public_key: key.publicKey } as const;
  const draft = join(dirname(folder), `.${crypto.randomUUID()}`);
  attempt(`make the case ${folder}`, () => {
    try {
      // A case quotes the evidence, so it is as private as the evidence is.
      Deno.mkdirSync(draft, { recursive: true, mode: 0o700 });
      startLog(draft, { event: "init", by, ...init }, key);
      Deno.renameSync(draft, folder);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  });
  return openCase(folder);
}

/** Records what `plan` makes of the case as it is now, which may be later than `held`. */
export function record(held: Case, { key }: Actor, plan: (current: Case) => Act[]): Case {
  const log = appendToLog(held.folder, key, (log) => {
    const current = continuing(held, caseFrom(held.folder, log));
    ensureOpen(current);
    return plan(current);
  });
  return caseFrom(held.folder, log);
}

export function decide(
  held: Case,
  actor: Actor,
  findings: CaseFinding[],
  { state, reason }: Pick<Decision, "state" | "reason">,
): Case {
  if (state === "rejected" && !reason.trim()) throw new Error("A rejection needs its reason.");
  return record(held, actor, (current) => {
    const standing = new Set(currentRuns(current).map(({ run }) => run));
    return findings.map(({ run: { run, evidence }, leaf }) => {
      if (!standing.has(run)) throw new Error(`A later run has replaced ${run}. Review that one.`);
      const { id, verdict, title } = leaf.finding;
      const bound = { evidence, lead: leadOf(leaf), digest: digestOf(leaf) };
      const seen = { run, finding: id, verdict, title };
      return { event: "decide", by: actor.by, state, reason, ...bound, ...seen };
    });
  });
}

/** Closing is final, so a review that is not finished needs a reason. */
export function closeCase(held: Case, actor: Actor, reason?: string): Case {
  return record(held, actor, (current) => {
    const open = reviewOf(current).findings.filter(isUndecided).length;
    if (open > 0 && !reason?.trim()) {
      throw new Error(
        `A case is never reopened, and this one has findings without a decision: ${open}. ` +
          "Decide them, or say why not with --reason.",
      );
    }
    return [{ event: "close", by: actor.by, reason: reason ?? null }];
  });
}

function ensureOpen({ id, closed }: Case): void {
  if (closed) throw new Error(`Case ${id} was closed by ${closed.by} at ${closed.ts}.`);
}

function nameIn({ by }: ActorChoice): string {
  const name = by ?? attempt("tell who you are without --by", () => userInfo().username);
  if (!name.trim()) throw new Error("--by needs a name.");
  return name.trim();
}
