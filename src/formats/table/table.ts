import { setImmediate } from "node:timers/promises";
import { type ByteSource, EvidenceError, read } from "../../evidence/byte_source.ts";
import type { Watch } from "../../evidence/scan.ts";
import { Damage } from "../damage.ts";
import { isEmpty, readBoolean, readInteger } from "./cells.ts";
import { type DateOrder, orderShownBy, readTime } from "./dates.ts";
import { shapeOf } from "./head.ts";
import type { Cells, Column, Layout } from "./layout.ts";
import { type Records, recordsOf } from "./records.ts";

const HEAD = 64 * 1024;
const ROWS_BETWEEN_PAUSES = 8192;
const EXPECTED = {
  integer: "a whole number",
  big: "a whole number",
  boolean: "true or false",
  time: "a date and time: use the tool's own file, not one saved by a spreadsheet",
};

/** The bytes of a row, for its citation. */
export interface Place {
  offset: number;
  length: number;
}

/** What is known of a table once it has been read. */
export interface Table {
  /** Rows that were read. */
  records: number;
  /** Rows and cells that were not, by cause. */
  problems: string[];
  /** The layout's keys whose columns the file has. */
  columns: Set<string>;
  /** The step of its times, in seconds: 1e-7 as NTFS keeps them, 1 or 60 after a spreadsheet. */
  precision: number;
}

export interface TableOptions {
  /** Settles 01/02/2024 where no row of the file does. */
  dateOrder?: DateOrder;
  watch?: Watch;
}

/**
 * Reads CSV, TSV, JSON lines or a JSON array, row by row in bounded memory. A row with a cell that
 * cannot be read is counted and left out, and so is one for which `visit` throws an
 * {@link EvidenceError}. Throws when there are rows and none can be read.
 */
export async function readTable<L extends Layout>(
  source: ByteSource,
  layout: L,
  visit: (cells: Cells<L>, place: Place) => void,
  { dateOrder, watch }: TableOptions = {},
): Promise<Table> {
  const shape = shapeOf(layout, read(source, 0, HEAD));
  if (!shape) {
    const names = Object.values(layout.required).map(([, name]) => name).join(", ");
    throw new EvidenceError(`it is not ${layout.name} output, which has the columns ${names}`);
  }
  const records = await recordsOf(source, layout, shape);
  const columns = Object.entries({ ...layout.required, ...layout.optional });
  const required = Object.keys(layout.required).length;
  const damage = new Damage();
  const typist = typistFor(() => orderOf(records, columns) ?? dateOrder, damage);
  const present = columns.map(() => false);
  let count = 0;
  let seen = 0;
  for (const { values, offset, length, where } of records(damage)) {
    if (++seen % ROWS_BETWEEN_PAUSES === 0) {
      await setImmediate();
      watch?.signal.throwIfAborted();
      watch?.progress(offset, source.size);
    }
    if (values.every((value, i) => i >= required || (value ?? "") === "")) {
      damage.add(`a row is not ${layout.name} output`, where);
      continue;
    }
    const cells: Record<string, unknown> = {};
    const whole = columns.every(([key, column], i) => {
      present[i] ||= values[i] !== undefined;
      return (cells[key] = typist.cell(column, values[i] ?? null, where)) !== undefined;
    });
    try {
      if (!whole) continue;
      visit(cells as Cells<L>, { offset, length });
      count++;
    } catch (error) {
      if (!(error instanceof EvidenceError)) throw error;
      damage.add(error.message, where);
    }
  }
  const { problems } = damage;
  if (count === 0 && problems.length > 0) {
    throw new EvidenceError(`no row can be read: ${problems.join("; ")}`);
  }
  const keys = columns.filter((_, i) => present[i]).map(([key]) => key);
  return { records: count, problems, columns: new Set(keys), precision: typist.precision() };
}

interface Typist {
  /** The typed value, or `undefined` for a cell that cannot be read. */
  cell(column: Column, value: unknown, where: string): unknown;
  precision(): number;
}

function typistFor(findOrder: () => DateOrder | undefined, damage: Damage): Typist {
  const written = new Map<Column, number>();
  let significant = Infinity;
  let order: DateOrder | undefined;

  function time(column: Column, text: string, where: string): string | null | undefined {
    const found = readTime(text, () => {
      if ((order ??= findOrder())) return order;
      throw new EvidenceError(
        `"${text}" at ${where} can be day/month or month/day: give --date-order dmy or mdy`,
      );
    });
    if (found?.time) {
      written.set(column, Math.min(found.written, written.get(column) ?? Infinity));
      significant = Math.min(significant, found.significant);
    }
    return found?.time;
  }

  function integer([type, name]: Column, text: string, where: string): unknown {
    const found = readInteger(text);
    if (found !== "rounded") return type === "big" || found === undefined ? found : Number(found);
    damage.add(`${name} has lost digits: use the tool's own file`, `${where}, "${text}"`);
    return null;
  }

  return {
    cell(column: Column, value: unknown, where: string): unknown {
      const [type, name] = column;
      if (type === "raw") return value;
      if (value === null) return type === "text" ? "" : null;
      const spelled = typeof value === "object" ? JSON.stringify(value) : String(value);
      if (type === "text") return spelled;
      const text = spelled.trim();
      if (isEmpty(text)) return null;
      const typed = type === "boolean"
        ? readBoolean(text)
        : (type === "time" ? time : integer)(column, text, where);
      if (typed === undefined) {
        damage.add(`${name} is not ${EXPECTED[type]}`, `${where}, "${text.slice(0, 40)}"`);
      }
      return typed;
    },
    // One column may have been reformatted alone, and lost digits may have come back as zeros.
    precision: () => written.size === 0 ? 1e-7 : Math.max(significant, ...written.values()),
  };
}

/** The order of day and month that the table's own dates show, if they agree on one. */
function orderOf(records: Records, columns: [string, Column][]): DateOrder | undefined {
  const shown = new Set<DateOrder | undefined>();
  for (const { values } of records(new Damage())) {
    columns.forEach(([, [type]], i) => {
      if (type === "time") shown.add(orderShownBy(String(values[i]).trim()));
    });
  }
  return shown.has("dmy") === shown.has("mdy") ? undefined : shown.has("dmy") ? "dmy" : "mdy";
}
