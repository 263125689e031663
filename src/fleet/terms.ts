import project from "../../deno.json" with { type: "json" };
import { hashRuleSet } from "../agent/rule_set.ts";
import { INPUT_KINDS, type ReadingOptions } from "../clerk/session.ts";
import { sha256 } from "../crypto/digest.ts";
import { attempt } from "../custody/files.ts";
import { canonical } from "../custody/json.ts";
import type { Key } from "../custody/key.ts";
import { chooseKey, type KeyChoice } from "../custody/key_file.ts";
import { Job } from "../tools/job.ts";
import type { Host } from "./hosts.ts";

export type Settings = ReadingOptions & KeyChoice;

/** The key, the program and the settings, which every run of one fleet shares. */
export interface Terms {
  key: Key;
  settings: Settings;
  /** An HMAC of a value under these terms. It gives away neither the key nor a password. */
  vouch(value: unknown): string;
}

export function termsOf(settings: Settings): Terms {
  const key = chooseKey(settings);
  const { dateOrder, hashImages = false, bounds = {} } = settings;
  const inputs = Object.fromEntries(INPUT_KINDS.map((kind) => [
    kind,
    (settings[kind] ?? []).map((path) => attempt(`read ${path}`, () => Deno.realPathSync(path))),
  ]));
  const rules = hashRuleSet(Job.parse({ evidence: "", scratch: "", inputs, dateOrder }));
  const files = [settings.fingerprints, settings.passwordFile].map((path) =>
    path === undefined ? null : sha256(attempt(`read ${path}`, () => Deno.readFileSync(path)))
  );
  const terms = canonical({ version: project.version, rules, files, hashImages, bounds });
  // No leaf starts as these messages do, so none of them can pass for one.
  const vouch = (value: unknown): string => key.hmac(`fleet ${terms} ${JSON.stringify(value)}`);
  return { key, settings, vouch };
}

/** Ties a run to its host's name and files, under these terms. */
export function ticketFor({ name, stamp }: Host, terms: Terms): string {
  return terms.vouch([name, stamp]);
}
