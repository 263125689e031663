import { Buffer } from "node:buffer";
import {
  createHmac,
  createPrivateKey,
  createPublicKey,
  createSecretKey,
  hkdfSync,
  sign,
  verify,
} from "node:crypto";

/** What turns a bare Ed25519 seed into PKCS #8 (RFC 8410, section 7). */
const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

export interface Signer {
  /** In PEM. */
  publicKey: string;
  /** The 64 bytes of an Ed25519 signature. */
  sign(message: Uint8Array): Uint8Array;
}

/** 32 bytes from HKDF-SHA256 with an empty salt. */
export function derive(secret: Uint8Array, info: string): Uint8Array {
  return new Uint8Array(hkdfSync("sha256", secret, new Uint8Array(), info, 32));
}

/** Gives lower-case hex HMAC-SHA256 under this key, of bytes or of text as UTF-8. */
export function hmacUnder(secret: Uint8Array): (message: Uint8Array | string) => string {
  const key = createSecretKey(secret);
  return (message) => createHmac("sha256", key).update(message).digest("hex");
}

export function signerFromSeed(seed: Uint8Array): Signer {
  const der = Buffer.concat([PKCS8_PREFIX, seed]);
  const key = createPrivateKey({ key: der, format: "der", type: "pkcs8" });
  return {
    publicKey: createPublicKey(key).export({ type: "spki", format: "pem" }).toString(),
    sign: (message: Uint8Array): Uint8Array => sign(null, message, key),
  };
}

/** The DER form of a public key in PEM. Throws unless it is an Ed25519 key. */
export function publicKeyBytes(pem: string): Uint8Array {
  const key = createPublicKey(pem);
  if (key.asymmetricKeyType !== "ed25519") throw new TypeError("not an Ed25519 key");
  return key.export({ type: "spki", format: "der" });
}

/** Whether `signature` is this Ed25519 key's, over exactly these bytes. */
export function isSignedBy(pem: string, message: Uint8Array, signature: Uint8Array): boolean {
  try {
    publicKeyBytes(pem);
    return verify(null, message, pem, signature);
  } catch {
    return false;
  }
}
