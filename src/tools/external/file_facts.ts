import { EvidenceError, slice } from "../../evidence/byte_source.ts";
import { hashesOf } from "../content/measure.ts";
import { SourceArgument } from "../filter.ts";
import { defineObservation, type ObservationType } from "../observation.ts";
import { defineTool, type Tool } from "../tool.ts";
import { type Argv, argv } from "./argv.ts";
import { remembered } from "./cache.ts";
import { covering, lines } from "./runner.ts";

/** More than `file` looks at. */
const TYPED_BYTES = 8 * 1024 * 1024;

const fileHash: ObservationType<{ size: number; md5: string; sha1: string; sha256: string }> =
  defineObservation("file-hash");
const contentType: ObservationType<{ description: string; mime: string }> = defineObservation(
  "file-type",
);

export const hashFile: Tool = defineTool({
  name: "hash_file",
  description: "Gives a file's size, MD5, SHA-1 and SHA-256.",
  proves:
    "The bytes have these hashes. MD5 and SHA-1 are for lookups: both can be made to collide.",
  roles: ["triage", "disk", "memory", "network"],
  input: { source: SourceArgument },
  async run({ source }, context) {
    const bytes = await context.inventory.bytes(source);
    const hashes = await remembered(context, `hashes ${source}`, () => hashesOf(bytes, context));
    const cited = [{ source, offset: 0, length: bytes.size }];
    return { observations: [fileHash.make("content", cited, { size: bytes.size, ...hashes })] };
  },
});

export const fileType: Tool = defineTool({
  name: "file_type",
  description: "Says what a file is by its content, whatever its name.",
  proves:
    "The file starts as that type does. It does not show that the rest is whole, or harmless.",
  roles: ["triage", "disk", "memory", "network"],
  binaries: ["file"],
  input: { source: SourceArgument },
  async run({ source }, context) {
    const bytes = slice(await context.inventory.bytes(source), 0, TYPED_BYTES);
    const ask = (args: Argv): Promise<string> =>
      covering(context, source, "file-type", async () => {
        const said: string[] = [];
        const command = {
          binary: "file",
          args,
          stdin: { id: source, bytes },
          seconds: 60,
        } as const;
        const { problem } = await lines(context, command, (line) => said.push(line));
        if (problem) throw new EvidenceError(problem);
        return said.join(" ");
      });
    const fields = { description: await ask(argv`-b -`), mime: await ask(argv`-b --mime-type -`) };
    const cited = [{ source, offset: 0, length: bytes.size }];
    return { observations: [contentType.make("content", cited, fields)] };
  },
});
