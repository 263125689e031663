// YARA-X on a thread of its own: its WebAssembly build has no working timeout, and a thread can be ended.
import { initSync, type Scanner } from "@virustotal/yara-x";
import { baseName } from "../text.ts";
import { compile } from "./compile.ts";
import type { Match, Request } from "./engine.ts";

const MAX_STRINGS = 8;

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

thread.onmessage = ({ data }: MessageEvent<Request>) => {
  if ("files" in data) {
    const { rules, refusals } = compile(data.files);
    scanner = rules.scanner();
    thread.postMessage(refusals);
  } else thread.postMessage(scan(data.bytes, data.path));
};

function scan(bytes: Uint8Array, path: string): Match[] {
  scanner.setGlobal("filename", baseName(path));
  scanner.setGlobal("filepath", path);
  scanner.setGlobal("extension", /\.[^.\\/]*$/.exec(path)?.[0].toLowerCase() ?? "");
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
