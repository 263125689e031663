import { hasLayout } from "../formats/table/head.ts";
import type { Cells, Layout } from "../formats/table/layout.ts";
import type { Table } from "../formats/table/table.ts";
import type { Context } from "./context.ts";
import type { Citation, Observation, ObservationType } from "./observation.ts";
import type { Reading, Source, SourceKind } from "./source.ts";

/** An export, read. */
export interface Exported extends Table {
  observations: Observation[];
}

export interface TableSpec<L extends Layout> {
  /** The coverage kind and the class of the artifact that it was exported from. */
  kind: string;
  class: string;
  layout: L;
  provides: ObservationType<unknown>[];
  /** What one row says. An `EvidenceError` counts the row as damaged. */
  observe(cells: Cells<L>, citations: Citation[]): Iterable<Observation>;
}

/** A kind of source for one tool's export, whose observations are all kept. */
export function tableKind<L extends Layout>(spec: TableSpec<L>): SourceKind<Exported> {
  return {
    kind: spec.kind,
    class: spec.class,
    provides: spec.provides,
    recognise: (_file, head) => hasLayout(spec.layout, head),
    async read(source, context): Promise<Reading<Exported>> {
      const observations: Observation[] = [];
      const reading = await readExport(source, spec.layout, context, (cells, citations) => {
        observations.push(...spec.observe(cells, citations));
      });
      let [first, last]: (string | null)[] = [null, null];
      for (const { time } of observations) {
        if (time && (first === null || time < first)) first = time;
        if (time && (last === null || time > last)) last = time;
      }
      return { ...reading, value: { ...reading.value, observations }, span: { first, last } };
    },
    observe: ({ observations }, _source, type) => observations.filter(type.is),
  };
}

/** Shows `visit` each row of an export, for a kind that keeps its rows in a form of its own. */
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
