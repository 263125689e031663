import { ArgumentError } from "../tool.ts";

/** A file or folder that a binary is told of. Only `shown` reaches a result or the audit log. */
export interface Place {
  path: string;
  shown: string;
  /** Equal for places with equal content. */
  identity(): string | Promise<string>;
}

/** Arguments in which every flag was written in our code. Only {@link argv} makes them. */
export interface Argv {
  readonly words: (string | Place)[];
}

/**
 * Builds arguments: ``argv`-r ${hive} -p ${plugin}` ``. The written text is split at spaces. Each
 * value is one whole argument, whatever it holds, and is refused if it could be read as a flag.
 */
export function argv(
  written: TemplateStringsArray,
  ...values: (string | number | Place | Argv | Argv[])[]
): Argv {
  const words = written.flatMap((text, index) => [
    ...text.split(/\s+/).filter(Boolean),
    ...index < values.length ? wordsOf(values[index]) : [],
  ]);
  return { words };
}

function wordsOf(value: string | number | Place | Argv | Argv[]): (string | Place)[] {
  if (Array.isArray(value)) return value.flatMap((part) => part.words);
  if (typeof value === "object") return "words" in value ? value.words : [value];
  const word = String(value);
  // GNU programs, and some in Python, take further arguments from the file named after an `@`.
  if (/^[-+@]|\0/.test(word)) {
    throw new ArgumentError(`${JSON.stringify(word)} could be read as a flag, so it is refused.`);
  }
  return [word];
}
