// YARA-X on a thread of its own: its WebAssembly build has no working timeout, and a thread can be ended.
import { initSync, type Scanner } from "@virustotal/yara-x";
import { baseName } from "../text.ts";
import { compile } from "./compile.ts";
import type { Match, Request } from "./engine.ts";

const MAX_STRINGS = 8;
const FROM_PATH = Object.entries<(path: string) => string>({
  filename: baseName,
  filepath: (path) => path,
  extension: (path) => /\.[^.\\/]*$/.exec(path)?.[0].toLowerCase() ?? "",
});

interface Result {
  errors: string[];
  matches: {
    identifier: string;
    namespace: string;
    isPrivate: boolean;
    isGlobal: boolean;
    tags: string[];
    metadata: { identifier: string; value: unknown }[];
    patterns: { identifier: string; matches: { offset: number; length: number }[] }[];
  }[];
}

const thread = self as unknown as Worker;
const wasm = new URL("yara_x_js_bg.wasm", import.meta.resolve("@virustotal/yara-x"));
initSync({ module: Deno.readFileSync(wasm) });
let scanner: Scanner;
/** Setting one costs as much as scanning a small file, so only those that a rule reads are set. */
let externals: typeof FROM_PATH;

thread.onmessage = ({ data }: MessageEvent<Request>) => {
  if ("files" in data) {
    const { rules, refusals } = compile(data.files);
    scanner = rules.scanner();
    externals = FROM_PATH.filter(([name]) =>
      data.files.some(({ text }) => new RegExp(`\\b${name}\\b(?!\\s*=[^=])`).test(text))
    );
    thread.postMessage(refusals);
  } else thread.postMessage(scan(data.bytes, data.path));
};

function scan(bytes: Uint8Array, path: string): Match[] {
  for (const [name, valueOf] of externals) scanner.setGlobal(name, valueOf(path));
  const { errors, matches }: Result = scanner.scan(bytes);
  if (errors.length > 0) throw new Error(errors[0]);
  return matches.filter(({ isPrivate, isGlobal }) => !isPrivate && !isGlobal).map((match) => ({
    rule: match.identifier,
    rule_file: match.namespace,
    tags: match.tags,
    meta: Object.fromEntries(
      match.metadata.map(({ identifier, value }) => [identifier, `${value}`]),
    ),
    strings: match.patterns.flatMap(({ identifier, matches: [first] }) =>
      first ? { identifier, ...first } : []
    ).slice(0, MAX_STRINGS),
  }));
}
