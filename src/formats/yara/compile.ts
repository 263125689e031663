import { posix } from "node:path";
import { Compiler, type Rules } from "@virustotal/yara-x";

export interface RuleFile {
  name: string;
  text: string;
}

/** Something in a rule file that is not run, and why. */
export interface Refusal {
  file: string;
  reason: string;
}

/** What published rules expect a scanner to define, as LOKI and THOR do. */
const EXTERNALS = ["filename", "filepath", "extension", "filetype", "owner"] as const;

const STATEMENT =
  /^[ \t]*((private\s+|global\s+)*rule\s+\w+\s*([:{]|\/[/*])|import\s+"|include\s+")/gm;
const RULE_NAME = /(?<=\brule\s{1,9})\w+(?=\s*([:{]|\/[/*]))/g;
const INCLUDE = /^[ \t]*include[ \t]+"([^"\n]*)"/gm;
const MAX_ROUNDS = 20;

/** Compiles each file in a namespace of its own. A bad rule is left out, and the others are kept. */
export function compile(files: RuleFile[]): { rules: Rules; refusals: Refusal[] } {
  const refusals: Refusal[] = [];
  const covered = new Set<RuleFile>();
  const expanded = files.map((file) => {
    const parts = new Set([file]);
    return { file, text: withIncludes(file, files, parts), parts };
  });
  // A file that another includes is compiled as part of that one, and not again by itself.
  const sources = expanded.sort((a, b) => b.parts.size - a.parts.size)
    .flatMap(({ file, text, parts }) => {
      if (covered.has(file)) return [];
      for (const part of parts) covered.add(part);
      const refuse = (reason: string): void => void refusals.push({ file: file.name, reason });
      return { name: file.name, text: compilable(text, refuse) };
    });
  using compiler = newCompiler();
  for (const { name, text } of sources) {
    compiler.newNamespace(name);
    compiler.addSource(text);
  }
  return { rules: compiler.build(), refusals };
}

function newCompiler(): Compiler {
  const compiler = new Compiler();
  for (const name of EXTERNALS) compiler.defineGlobal(name, "");
  return compiler;
}

/** YARA-X cannot open files here. An include that is not among those given is left to fail. */
function withIncludes({ name, text }: RuleFile, files: RuleFile[], parts: Set<RuleFile>): string {
  return text.replace(INCLUDE, (line: string, path: string) => {
    const wanted = posix.join(posix.dirname(name), path.replaceAll(/\\+/g, "/"));
    const file = files.find((other) => other.name === wanted);
    if (!file) return line;
    return parts.has(file) ? "" : withIncludes(file, files, parts.add(file));
  });
}

/** The text without the statements that do not compile, since one error spoils a whole build. */
function compilable(text: string, refuse: (reason: string) => void): string {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const errors = errorsIn(text);
    if (errors.length === 0) return text;
    const starts = Array.from(text.matchAll(STATEMENT), ({ index }) => index);
    const lines = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
    const bad = new Map<number, string>();
    for (const error of errors) {
      const line = Number(/--> line:(\d+)/.exec(error)?.[1] ?? 1);
      const what = error.split("\n")[0].replace(/^error\S* /, "");
      const why = /\^+ (.*)/.exec(error)?.[1];
      const at = starts.findLastIndex((start) => start <= lines[line - 1]);
      bad.getOrInsert(at, `line ${line}: ${what}${why ? ` (${why})` : ""}`);
    }
    for (const [at, reason] of bad) {
      const [from, to] = [starts[at] ?? 0, starts[at + 1] ?? text.length];
      // Rules that share a line with the bad one go with it, and are named too.
      const names = text.slice(from, to).match(RULE_NAME) ?? [];
      const what = names.length > 0 ? `rule ${names.join(", ")}` : "a statement";
      refuse(`${what} was not run: ${reason}`);
      text = text.slice(0, from) + text.slice(from, to).replace(/[^\n]/g, " ") + text.slice(to);
    }
  }
  refuse("it has too many errors, and none of its rules was run");
  return "";
}

function errorsIn(text: string): string[] {
  using compiler = newCompiler();
  try {
    compiler.addSource(text);
    return [];
  } catch (error) {
    return compiler.errors.length > 0 ? compiler.errors : [(error as Error).message];
  }
}
