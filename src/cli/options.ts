// The options that commands share. Each is named as the library's own option is.
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Inputs } from "../tools/job.ts";

const INPUTS: Record<keyof Inputs, string> = {
  sigma: "Sigma rules",
  yara: "YARA rules",
  symbols: "Volatility symbol tables",
  nsrl: "lists of known-good hashes",
  iocs: "indicators to look for",
  theories: "theories of the case to test",
};

/** `KeyChoice` */
export function addKeyOptions(command: Command): Command {
  return command.option("--key-file <file>", "the key from keygen (default: your own)")
    .addOption(new Option("--demo-key", "the public demo key").conflicts("keyFile"));
}

/** `TrustChoice` */
export function addTrustOptions(command: Command): Command {
  const publicKey = new Option("--public-key <pem>", "the signer's .pub file");
  return addKeyOptions(command.addOption(publicKey.conflicts(["keyFile", "demoKey"])));
}

/** What the user brings besides the evidence: part of `ReadingOptions`. */
export function addInputOptions(command: Command): Command {
  const collect = (path: string, earlier: string[] = []): string[] => [...earlier, path];
  for (const [name, what] of Object.entries(INPUTS)) {
    command.option(`--${name} <path>`, `${what}: a file or a folder; may be repeated`, collect);
  }
  return command.option("--fingerprints <file>", "your own signed timestomp fingerprints")
    .option("--password-file <file>", "holds the password of encrypted archives");
}

/** `ReadingOptions` */
export function addReadingOptions(command: Command): Command {
  const dateOrder = new Option("--date-order <order>", "how exports write 01/02/2024");
  return addInputOptions(command).addOption(dateOrder.choices(["dmy", "mdy"]))
    .option("--hash-images", "hash whole images too, and check an E01's stored hash");
}

/** Parses an option's value. */
export function positiveInteger(text: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number above 0.");
}
