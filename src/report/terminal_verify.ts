// What `verify` prints: what it checked, and what it could not.
import type { Verification } from "../clerk/verify.ts";
import type { Rejection } from "../custody/rejection.ts";
import { atMost, count, harmless, labelled, styled, table } from "./terminal_text.ts";

export function describeRejection({ code, message }: Rejection): string {
  return `${styled("red", "REJECTED")}  ${harmless(message)} (${code})`;
}

export function describeVerification(verification: Verification): string {
  const { seal } = verification;
  const state = seal && !seal.complete ? ["the run itself says that it is not complete"] : [];
  const rows = [
    ...labelled("Checked", checked(verification)),
    ...labelled("Not checked", notChecked(verification)),
    ...labelled("Note", state),
  ];
  return `${standing(verification)}\n${table(rows, "  ")}`;
}

export function standing({ trusted, signer }: Pick<Verification, "trusted" | "signer">): string {
  const demo = signer.class === "demo";
  const who = demo ? "the public demo key, which anyone can sign with" : `key ${signer.id}`;
  if (trusted) return `${styled("green", "VERIFIED")}  intact, and signed by ${who}`;
  const remedy = demo ? "Accept it with --demo-key." : "Name the signer with --public-key.";
  const doubt = demo ? who : `${who}, which is unknown here`;
  return `${styled("yellow", "UNTRUSTED")}  intact, but signed by ${doubt}. ${remedy}`;
}

function checked({ seal, audit, leaves, hmacsChecked, compared }: Verification): string[] {
  const which = audit ? count(leaves.length, "leaf", "leaves") : leaves[0].finding.id;
  const files = audit && seal ? count(Object.keys(seal.files).length, "file") : "the leaf";
  const hmac = hmacsChecked ? "HMAC, " : "";
  return [
    seal && `the seal's signature, and ${files} against it`,
    audit && `the audit chain of ${count(audit.length, "entry", "entries")}, and the links to it`,
    leaves.length > 0 && `${which}: ${hmac}classes, confidence, and the verdict by the guard`,
    compared && `the evidence: ${count(compared.hashes, "hash", "hashes")} and the bytes of ` +
      count(compared.citations, "citation"),
    compared?.notDerived === null && "the findings, derived again from the evidence",
  ].filter((line) => typeof line === "string");
}

function notChecked({ seal, audit, leaves, hmacsChecked, compared }: Verification): string[] {
  const inferred = leaves.filter(({ finding }) => finding.inferred).length;
  return [
    !seal && "the seal, which is not beside the leaf",
    !audit && "the audit log and the rest of the run",
    !hmacsChecked && leaves.length > 0 &&
    "HMACs, which need the key file. The seal covers the leaves",
    !compared && "the evidence: give it with --evidence",
    compared?.notDerived && `findings not derived again: ${compared.notDerived}`,
    compared && inferred > 0 && `${count(inferred, "finding")} by a model, which no rule derives`,
    ...atMost(
      3,
      compared?.unhashed.map((source) => `${source} as a whole: no hash to compare`) ?? [],
    ),
  ].filter((line) => typeof line === "string");
}
