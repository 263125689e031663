// One line of JSON whose last member, `sig`, is an Ed25519 signature of the line without it.
import { Buffer } from "node:buffer";
import { isSignedBy, type Signer } from "../crypto/signing.ts";
import { wellFormed } from "../custody/json.ts";

const ENDING = /^,"sig":"([0-9a-f]{128})"\}$/;
const ENDING_LENGTH = ',"sig":""}'.length + 128;

export function signLine(value: object, key: Signer): string {
  const unsigned = JSON.stringify(wellFormed(value));
  return `${unsigned.slice(0, -1)},"sig":"${key.sign(Buffer.from(unsigned)).toHex()}"}`;
}

export function isLineSignedBy(publicKey: string, line: Uint8Array): boolean {
  const signature = ENDING.exec(Buffer.from(line.subarray(-ENDING_LENGTH)).toString())?.[1];
  const unsigned = Buffer.concat([line.subarray(0, -ENDING_LENGTH), Buffer.from("}")]);
  return signature !== undefined && isSignedBy(publicKey, unsigned, Uint8Array.fromHex(signature));
}
