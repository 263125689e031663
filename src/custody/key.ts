import { sha256 } from "../crypto/digest.ts";
import {
  derive,
  hmacUnder,
  publicKeyBytes,
  type Signer,
  signerFromSeed,
} from "../crypto/signing.ts";
import type { KeyClass } from "../guard/finding.ts";

/** How a leaf and a seal name their key. */
export interface KeyName {
  id: string;
  class: KeyClass;
}

export interface Key extends Signer {
  name: KeyName;
  hmac(message: Uint8Array | string): string;
}

export function keyFromSecret(secret: Uint8Array): Key {
  const signer = signerOf(secret);
  const hmac = hmacUnder(derive(secret, "probative leaf v1"));
  return { ...signer, name: nameOf(signer.publicKey), hmac };
}

/** Everybody has this key, so it shows that a run is whole but not who made it. */
export function demoKey(): Key {
  return keyFromSecret(demoSecret());
}

/** The class follows from the key itself, so the demo key cannot be passed off as another. */
export function nameOf(publicKey: string): KeyName {
  const isDemo = sameKey(publicKey, signerOf(demoSecret()).publicKey);
  return {
    id: sha256(publicKeyBytes(publicKey)).slice(0, 16),
    class: isDemo ? "demo" : "engagement",
  };
}

/** Whether two PEM texts hold one public key. An id is too short to decide that. */
export function sameKey(a: string, b: string): boolean {
  return publicKeyBytes(a).toHex() === publicKeyBytes(b).toHex();
}

function signerOf(secret: Uint8Array): Signer {
  return signerFromSeed(derive(secret, "probative seal v1"));
}

function demoSecret(): Uint8Array {
  return Uint8Array.fromHex(sha256("probative demo key"));
}
