// A fingerprint set opens one of the gates to `confirmed`, so only the key's holder may supply one.
import { z } from "zod";
import { isSignedBy } from "../crypto/signing.ts";
import { attempt } from "../custody/files.ts";
import { type Key, nameOf } from "../custody/key.ts";
import { FingerprintSet } from "../tools/journals/fingerprint_set.ts";

const HOW = 'Sign it with "probative fingerprints sign" and the key of this engagement.';

/** Writes FILE.sig: Ed25519 over the file's exact bytes. Returns its path. */
export function signFingerprints(path: string, key: Key): string {
  if (key.name.class === "demo") throw new Error("The demo key cannot sign a fingerprint set.");
  const { bytes } = readSet(path);
  attempt(`write ${path}.sig`, () => Deno.writeFileSync(`${path}.sig`, key.sign(bytes)));
  return `${path}.sig`;
}

/** The JSON of a fingerprint set, if this engagement key signed it. */
export function readSignedFingerprints(path: string, publicKey?: string): string {
  if (publicKey === undefined || nameOf(publicKey).class === "demo") {
    throw new Error(`The fingerprint set ${path} is accepted only under an engagement key.`);
  }
  const { bytes, text } = readSet(path);
  let signature: Uint8Array;
  try {
    signature = Deno.readFileSync(`${path}.sig`);
  } catch {
    throw new Error(`The fingerprint set ${path} has no signature beside it. ${HOW}`);
  }
  if (isSignedBy(publicKey, bytes, signature)) return text;
  throw new Error(`The fingerprint set ${path} was changed, or signed by another key. ${HOW}`);
}

function readSet(path: string): { bytes: Uint8Array; text: string } {
  const bytes = attempt(`read the fingerprint set ${path}`, () => Deno.readFileSync(path));
  const text = new TextDecoder().decode(bytes);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the file, and a model may have chosen the path.
    const place = /line \d+ column \d+/.exec(String(error));
    throw new Error(
      `The fingerprint set ${path} is not JSON in UTF-8${place ? ` (${place})` : ""}.`,
    );
  }
  const { error } = FingerprintSet.safeParse(value);
  if (error) throw new Error(`${path} is not a fingerprint set:\n${z.prettifyError(error)}`);
  return { bytes, text };
}
