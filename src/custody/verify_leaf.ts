import { bufferOf } from "../formats/bytes.ts";
import type { Finding } from "../guard/finding.ts";
import { canonical, sameJson } from "./json.ts";
import type { Key } from "./key.ts";
import { leafPath } from "./layout.ts";
import { citesOwnObservations, executionsCited, supported } from "./leaf.ts";
import { ensure, Rejection } from "./rejection.ts";
import type { Leaf, Seal } from "./schemas.ts";

type Origin = Pick<Seal, "key" | "rule_set" | "fingerprints">;

/** All that can be checked of one leaf by itself. The HMAC needs the secret `key`. */
export function checkLeaf(leaf: Leaf, stored: Uint8Array, origin: Origin, key?: Key): void {
  if (key) checkHmac(leaf, stored, key);
  checkLinks(leaf, origin);
  checkVerdict(leaf);
}

function checkHmac({ hmac, ...unsigned }: Leaf, stored: Uint8Array, key: Key): void {
  // Leaves are stored in canonical form, so only one that was saved again needs it worked out.
  const asStored = bufferOf(stored).toString().replace(`"hmac":"${hmac}",`, "");
  const matches = key.hmac(asStored) === hmac || key.hmac(signedForm(unsigned)) === hmac;
  ensure(matches, "BAD_HMAC", `the HMAC of ${unsigned.finding.id} does not match`);
}

/** A lone surrogate, an infinite number or endless nesting was never signed. */
function signedForm(unsigned: Omit<Leaf, "hmac">): string {
  try {
    return canonical(unsigned);
  } catch {
    throw new Rejection("MALFORMED", `${unsigned.finding.id} has no RFC 8785 form`);
  }
}

function checkLinks(leaf: Leaf, origin: Origin): void {
  const { id } = leaf.finding;
  ensure(sameJson(leaf.key, origin.key), "WRONG_KEY", `${id} names another key than its signer's`);
  const sameRules = leaf.rule_set === origin.rule_set && leaf.fingerprints === origin.fingerprints;
  ensure(sameRules, "BROKEN_LINK", `${id} names other rules than the seal does`);
  ensure(leaf.finding.leaf === leafPath(id), "BROKEN_LINK", `${id} names another leaf as its own`);
  ensure(citesOwnObservations(leaf), "BROKEN_LINK", `${id} cites an observation that it lacks`);
  const listed = sameJson(leaf.executions.map(({ seq }) => seq), executionsCited(leaf));
  ensure(listed, "BROKEN_LINK", `${id} does not list the executions that it cites`);
}

/** Runs the guard again, on classes taken from the observations and not from the checks' word. */
function checkVerdict(leaf: Leaf): void {
  const claimed = leaf.finding;
  const derived = supported(leaf, leaf.key.class);
  const agree = (same: boolean, fault: string): void =>
    ensure(same, "UNSUPPORTED_VERDICT", `${claimed.id} ${fault}`);
  const ruling = ({ confidence, cause, unmet }: Omit<Finding, "id" | "leaf">): unknown[] => [
    confidence,
    cause,
    unmet,
  ];

  agree(
    claimed.verdict === derived.verdict,
    `says ${claimed.verdict}, but its checks support ${derived.verdict}`,
  );
  claimed.checks.forEach(({ id, classes, confidence }, index) => {
    const check = derived.checks[index];
    agree(sameJson(classes, check.classes), `has classes in ${id} that are not its observations'`);
    agree(confidence === check.confidence, `has a confidence in ${id} that does not follow`);
  });
  agree(sameJson(ruling(claimed), ruling(derived)), "misstates its confidence, cause or gates");
}
