// Saved output is a file for each plugin, and only together do they describe a process.
import { baseName } from "../../formats/text.ts";
import { readOutput } from "../../formats/volatility/output.ts";
import { folderOf, labelOf } from "../containers/labels.ts";
import type { Context } from "../context.ts";
import { remembered } from "../external/cache.ts";
import type { Reading, Source } from "../source.ts";
import { type CitedOutput, type Memory, snapshotOf, spanOf } from "./snapshot.ts";

const PLUGIN_WORDS =
  /ps(list|scan|tree|aux)|cmdline|malfind|malware|dlllist|net(scan|stat)|sockstat|printkey|bash|linux/gi;

export async function readSaved(source: Source, context: Context): Promise<Reading<Memory>> {
  const own = await outputOf(source, context);
  const outputs = await companionsOf(own, source, context);
  const { source: id } = outputs[0];
  const snapshot = await remembered(
    context,
    `snapshot ${id}`,
    () => Promise.resolve(snapshotOf(id, outputs)),
  );
  const observations = snapshot.observations
    .filter(({ citations }) => citations[0].source === source.id);
  const { gives, name } = own.plugin;
  const other = ({ list: "scan", scan: "list" } as Record<string, string>)[gives];
  const isAlone = other && !outputs.some(({ plugin }) => plugin.gives === other);
  return {
    value: { outputs: [own], observations },
    records: own.rows.length,
    span: spanOf([own]),
    problems: own.problems.concat(gives === "list" && snapshot.problem || []),
    note: `Volatility ${name} output` +
      (isAlone ? `; with no ps${other} beside it, hidden processes cannot be told` : ""),
  };
}

function outputOf(source: Source, context: Context): Promise<CitedOutput> {
  return remembered(context, `volatility ${source.id}`, async () => {
    const options = { dateOrder: context.job.dateOrder, watch: context };
    return { source: source.id, ...await readOutput(source.bytes, baseName(source.id), options) };
  });
}

/**
 * The outputs of the same image: those in the same folder or, where that has one plugin's output
 * under two labels (`ws01_pslist`, `ws02_pslist`), those with the same label.
 */
async function companionsOf(
  own: CitedOutput,
  source: Source,
  context: Context,
): Promise<CitedOutput[]> {
  const beside = context.inventory.host(source.host).of(source.kind)
    .filter(({ id }) => folderOf(id) === folderOf(source.id));
  // One that cannot be read has its own row in coverage.
  const read = await Promise.allSettled(beside.map((other) => outputOf(other, context)));
  context.signal.throwIfAborted();
  const outputs = read.flatMap((result) => result.status === "fulfilled" ? result.value : [])
    .filter(({ plugin }) => plugin.system === own.plugin.system);
  const label = (output: CitedOutput): string =>
    labelOf(baseName(output.source).replace(PLUGIN_WORDS, ""));
  const areSeveral = Map.groupBy(outputs, ({ plugin }) => plugin).entries()
    .some(([{ gives }, all]) => /list|scan/.test(gives) && new Set(all.map(label)).size > 1);
  return areSeveral ? outputs.filter((output) => label(output) === label(own)) : outputs;
}
