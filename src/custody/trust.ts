import { existsSync } from "node:fs";
import { demoKey, type Key, nameOf, sameKey } from "./key.ts";
import { type KeyChoice, ownKeyFile, readKey, readPublicKey } from "./key_file.ts";
import { ensure } from "./rejection.ts";

/** Whose signature the verifier expects. With none, the user's own key is tried. */
export interface TrustChoice extends KeyChoice {
  /** The path of a PEM file. */
  publicKey?: string;
}

export interface Trust {
  publicKey?: string;
  /** With the secret, HMACs can be checked too. */
  key?: Key;
  /** A key that the user named must be the signer. Their own need not be. */
  named: boolean;
  acceptsDemo: boolean;
}

export interface Standing {
  /** Whether the signer is the one expected. If not, the run is whole but could be anybody's. */
  trusted: boolean;
  /** The signer's key, where the verifier holds it. */
  key?: Key;
}

/** Reads the key that was named, or the user's own. It never makes one. */
export function loadTrust(choice: TrustChoice): Trust {
  if (choice.publicKey !== undefined) {
    return { publicKey: readPublicKey(choice.publicKey), named: true, acceptsDemo: false };
  }
  if (choice.demoKey) return { ...trustIn(demoKey()), acceptsDemo: true };
  if (choice.keyFile !== undefined) return trustIn(readKey(choice.keyFile));
  const own = ownKeyFile();
  return { ...existsSync(own) && trustIn(readKey(own)), named: false, acceptsDemo: false };
}

export function trustIn(key: Key): Trust {
  return { publicKey: key.publicKey, key, named: true, acceptsDemo: false };
}

/** How far the holder of `publicKey` is trusted. Rejects when another key was named. */
export function standingOf(publicKey: string, trust: Trust): Standing {
  const signer = nameOf(publicKey);
  const expected = trust.publicKey !== undefined && sameKey(publicKey, trust.publicKey);
  const message = `it was signed by ${signer.class} key ${signer.id}, not by the key given`;
  ensure(expected || !trust.named, "WRONG_KEY", message);
  if (signer.class === "demo") return { trusted: trust.acceptsDemo, key: demoKey() };
  return { trusted: expected, key: expected ? trust.key : undefined };
}
