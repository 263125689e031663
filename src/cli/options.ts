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
  const demo = new Option("--demo-key", "the public demo key, under which nothing is confirmed");
  return command.option("--key-file <file>", "the key from keygen (default: your own)")
    .addOption(demo.conflicts("keyFile"));
}

/** `TrustChoice` */
export function addTrustOptions(command: Command): Command {
  const publicKey = new Option("--public-key <pem>", "the signer's .pub file");
  return addKeyOptions(command.addOption(publicKey.conflicts(["keyFile", "demoKey"])));
}

/** What the user brings besides the evidence: part of `ReadingOptions`. */
export function addInputOptions(command: Command): Command {
  for (const name of Object.keys(INPUTS)) command.addOption(inputOption(name as keyof Inputs));
  return command.option("--fingerprints <file>", "your own signed timestomp fingerprints")
    .addOption(passwordOption());
}

export function inputOption(name: keyof Inputs): Option {
  return new Option(`--${name} <path>`, `${INPUTS[name]}: a file or a folder; may be repeated`)
    .argParser(collect);
}

export function passwordOption(): Option {
  return new Option("--password-file <file>", "holds the password of encrypted archives");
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

/** Parses an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
