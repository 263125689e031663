import type { Cells, Layout } from "../formats/table/layout.ts";
import type { Table } from "../formats/table/table.ts";
import type { Context } from "./context.ts";
import type { Citation } from "./observation.ts";
import type { Reading, Source } from "./source.ts";

/** Shows `visit` each row of an export, with its citation. An `EvidenceError` counts it as damaged. */
export async function readExport<L extends Layout>(
  source: Source,
  layout: L,
  context: Context,
  visit: (cells: Cells<L>, citations: Citation[]) => void,
): Promise<Reading<Table>> {
  const { readTable } = await import("../formats/table/table.ts");
  const table = await readTable(
    source.bytes,
    layout,
    (cells, place) => visit(cells, [{ source: source.id, ...place }]),
    { dateOrder: context.job.dateOrder, watch: context },
  );
  const { records, problems } = table;
  return { value: table, records, problems, note: `${layout.name} export` };
}
