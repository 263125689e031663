import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { publicKeyBytes } from "../crypto/signing.ts";
import { attempt } from "./files.ts";
import { demoKey, type Key, keyFromSecret } from "./key.ts";

/** Which key signs. With neither, it is the user's own. */
export interface KeyChoice {
  keyFile?: string;
  demoKey?: boolean;
}

/** The key that was chosen. The user's own is made on first use. */
export function chooseKey(choice: KeyChoice): Key {
  if (choice.demoKey) return demoKey();
  if (choice.keyFile !== undefined) return readKey(choice.keyFile);
  const own = ownKeyFile();
  if (!existsSync(own)) makeOwnKey(own);
  return readKey(own);
}

/** Where the user's own key is, or will be. */
export function ownKeyFile(): string {
  const config = Deno.env.get("XDG_CONFIG_HOME") || Deno.env.get("APPDATA") ||
    join(homedir(), ".config");
  return join(config, "probative", "own.key");
}

export function readKey(path: string): Key {
  const text = attempt(`read the key ${path}`, () => Deno.readTextFileSync(path)).trim();
  if (/^[0-9a-f]{64}$/i.test(text)) return keyFromSecret(Uint8Array.fromHex(text));
  throw new Error(
    text.includes("PUBLIC KEY")
      ? `${path} is a public key, which can only verify (--public-key). Give the .key file.`
      : `${path} is not a key: a key file holds 64 hex digits. Make one with "probative keygen".`,
  );
}

export function readPublicKey(path: string): string {
  const pem = attempt(`read the public key ${path}`, () => Deno.readTextFileSync(path)).trim();
  try {
    publicKeyBytes(pem);
    return pem;
  } catch {
    throw new Error(`${path} is not an Ed25519 public key in PEM. Give the signer's .pub file.`);
  }
}

/** Writes PREFIX.key and PREFIX.pub, and never replaces either. */
export function createKey(prefix: string): Key {
  const taken = [`${prefix}.key`, `${prefix}.pub`].find((path) => existsSync(path));
  if (taken) throw new Error(`${taken} exists, and a key is never replaced. Choose another name.`);
  const secret = crypto.getRandomValues(new Uint8Array(32));
  const key = keyFromSecret(secret);
  attempt(`write the key ${prefix}.key`, () => {
    Deno.mkdirSync(dirname(prefix), { recursive: true, mode: 0o700 });
    Deno.writeTextFileSync(`${prefix}.key`, `${secret.toHex()}\n`, {
      createNew: true,
      mode: 0o600,
    });
    Deno.writeTextFileSync(`${prefix}.pub`, key.publicKey, { createNew: true });
  });
  return key;
}

function makeOwnKey(path: string): void {
  // A container's home is thrown away, and with it the only proof of who signed.
  if (Deno.env.get("PROBATIVE_CONTAINER")) {
    throw new Error(
      'A key made in a container is lost with it. Make one with "probative keygen" in a mounted ' +
        "folder, and name it with --key-file.",
    );
  }
  // Two first runs can race. A link appears whole or not at all, so both end up with the winner's.
  const draft = join(dirname(path), crypto.randomUUID());
  createKey(draft);
  try {
    Deno.linkSync(`${draft}.key`, path);
    Deno.copyFileSync(`${draft}.pub`, path.replace(/key$/, "pub"));
  } catch (error) {
    if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
  } finally {
    for (const ending of ["key", "pub"]) Deno.removeSync(`${draft}.${ending}`);
  }
}
