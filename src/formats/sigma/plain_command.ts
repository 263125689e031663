import { Buffer } from "node:buffer";
import { gunzipSync, inflateRawSync } from "node:zlib";

const MAX_LAYERS = 4;
const MAX_INFLATED = 256 * 1024;
const DISGUISE = /[`^]|['"] *\+|\[char\]|\s[-/–—―]e|frombase64string|\{0\}/i;
const ENCODED = /(?<=\s)[-/–—―]{1,2}(e[a-z]{0,13})\s+["']?([a-z\d+/]{8,}={0,2})["']?/gi;
const EMBEDDED = /(?<=frombase64string\( {0,4}["']{1,2})[a-z\d+/]{8,}={0,2}/gi;
const FORMAT = /(["'])((?:\{\d{1,3}\}){2,200})\1 *-f *('[^']*'(?: *, *'[^']*')*)/gi;

/**
 * A command or script with its common disguises undone: `-EncodedCommand`, base64 and compressed
 * strings, escape characters, and strings that are joined, reordered or spelled as codes. It is for
 * reading and matching. Nothing is run.
 */
export function plainCommand(command: string): string {
  for (let layer = 0; layer < MAX_LAYERS && DISGUISE.test(command); layer++) {
    const plainer = peel(command);
    if (plainer === command) break;
    command = plainer;
  }
  return command;
}

/** The script that a PowerShell command line carries as `-EncodedCommand`, if it has one. */
export function encodedScript(command: string): string | undefined {
  for (const [, option, base64] of unescaped(command).matchAll(ENCODED)) {
    const script = scriptOf(option, base64);
    if (script) return script;
  }
}

function peel(command: string): string {
  return unescaped(command)
    .replace(/\[char\] *(0x[\da-f]{2}|\d{2,3})\b/gi, (_, code) => `'${String.fromCharCode(code)}'`)
    .replace(/(['"]) *\+ *\1/g, "")
    .replace(FORMAT, (_, _quote, order: string, list: string) => {
      const parts = list.match(/'[^']*'/g)!.map((part) => part.slice(1, -1));
      return `'${order.replace(/\{(\d+)\}/g, (_, index) => parts[index] ?? "")}'`;
    })
    .replace(ENCODED, (found, option, base64) => scriptOf(option, base64) ?? found)
    .replace(EMBEDDED, (base64) => readable(inflated(Buffer.from(base64, "base64"))) ?? base64)
    .slice(0, MAX_INFLATED);
}

/** Without the carets of cmd and the backticks of PowerShell that stand before a plain character. */
function unescaped(command: string): string {
  return command.replace(/[`^](?=[\w.:/-])/g, "");
}

/** PowerShell takes any start of the option's name, and `-ec`. */
function scriptOf(option: string, base64: string): string | undefined {
  const name = option.toLowerCase();
  const bytes = Buffer.from(base64, "base64");
  const isEncoded = (name === "ec" || "encodedcommand".startsWith(name)) && bytes.includes(0);
  return isEncoded ? readable(bytes) : undefined;
}

function inflated(bytes: Buffer): Buffer {
  try {
    const inflate = bytes[0] === 0x1f ? gunzipSync : inflateRawSync;
    return readable(bytes) ? bytes : inflate(bytes, { maxOutputLength: MAX_INFLATED });
  } catch {
    return bytes;
  }
}

function readable(bytes: Buffer): string | undefined {
  const text = new TextDecoder(bytes.includes(0) ? "utf-16le" : "utf-8").decode(bytes);
  const odd = text.match(/[^\t\n\r -~]/g)?.length ?? 0;
  return odd * 4 < text.length ? text : undefined;
}
