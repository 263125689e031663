import { basename } from "node:path";
import { type ByteSource, read } from "../../evidence/byte_source.ts";
import { openFile } from "../../evidence/file.ts";
import { encodingOf } from "../../formats/table/head.ts";
import type { Context } from "../context.ts";
import { entriesAt, type InputEntry } from "../inputs.ts";
import { gapRow } from "../source.ts";

const MAX_TEXT = 64 * 1024 * 1024;

export interface Input {
  /** From the name of what the user gave: `rules/apt/one.yar`. */
  name: string;
  path: string;
  bytes: ByteSource;
}

/** The files of one option: those that it names, and those below its folders that are `wanted`. */
export function inputsOf(
  context: Context,
  kind: "yara" | "iocs" | "nsrl",
  wanted: RegExp,
): Input[] {
  const gap = (name: string, note: string): Input[] => {
    context.gap(gapRow(name, kind, "unsupported", note));
    return [];
  };
  const open = ({ name, path, isFile }: InputEntry): Input[] =>
    isFile
      ? [{ name, path, bytes: openFile(path) }]
      : gap(name, `it is a link or a device: give its target to --${kind}`);
  const taken = new Set<string>();
  return context.job.inputs[kind].flatMap((path, index) => {
    const name = taken.has(basename(path)) ? `${basename(path)} (${index + 1})` : basename(path);
    taken.add(name);
    const files = entriesAt(path, name)
      .filter((entry) => entry.name === name || !entry.isFile || wanted.test(entry.name)).flatMap(
        open,
      );
    return files.length > 0 ? files : gap(name, `it holds no file that --${kind} reads`);
  });
}

/** The texts of such files. One that is too large is a gap. */
export function textsOf(
  context: Context,
  kind: "yara" | "iocs",
  wanted: RegExp,
): { name: string; text: string }[] {
  return inputsOf(context, kind, wanted).flatMap(({ name, bytes }) => {
    if (bytes.size > MAX_TEXT) {
      context.gap(gapRow(name, kind, "unsupported", "it is larger than 64 MiB: split it"));
      return [];
    }
    const whole = read(bytes);
    // To YARA a bare CR ends no line, so one comment would swallow the rest of the file.
    return { name, text: new TextDecoder(encodingOf(whole)).decode(whole).replace(/\r\n?/g, "\n") };
  });
}
