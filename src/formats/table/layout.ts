/** What a cell of each type gives. An empty cell is `""` as text, and otherwise `null`. */
interface CellTypes {
  text: string;
  integer: number | null;
  /** An integer that can pass 2^53: an LSN, a USN, an address. */
  big: bigint | null;
  boolean: boolean | null;
  /** In the product's one time format. A time without a zone is UTC. */
  time: string | null;
  /** A JSON value as it stands, or a CSV cell's text. */
  raw: unknown;
}

/** A type, then the names that tools give the column: `["time", "Created0x10", "SI Created"]`. */
export type Column = readonly [type: keyof CellTypes, name: string, ...aliases: string[]];

/** One tool's output as a table. Names match in any order and case, with or without spaces. */
export interface Layout {
  /** For messages: `MFTECmd $MFT`. */
  readonly name: string;
  /** The columns that tell this layout from any other. Their cells may still be empty. */
  readonly required: Readonly<Record<string, Column>>;
  readonly optional?: Readonly<Record<string, Column>>;
  /** Columns that only some other layout has. */
  readonly without?: readonly string[];
  /** Lines that the tool prints between its rows, such as a hex dump. */
  readonly skip?: RegExp;
}

type Typed<C> = { -readonly [K in keyof C]: C[K] extends Column ? CellTypes[C[K][0]] : never };

/** The cells of one row, by the layout's own keys. */
export type Cells<L extends Layout> = Typed<L["required"]> & Typed<NonNullable<L["optional"]>>;

/** Fewer columns than this can be shared by chance. */
const LEAST_RECOGNISABLE = 6;
const defined: Layout[] = [];

export function defineLayout<const L extends Layout>(layout: L): L {
  defined.push(layout);
  return layout;
}

/** A column's name without what people and spreadsheets change in it. */
export function plainName(name: string): string {
  return name.toLowerCase().replace(/[\s"_-]/g, "");
}

const plainColumns = new WeakMap<Layout, string[][]>();

/** The plain names of each column, required ones first. */
export function namesOf(layout: Layout): string[][] {
  return plainColumns.getOrInsertComputed(layout, () => {
    const columns = Object.values({ ...layout.required, ...layout.optional });
    return columns.map(([, ...aliases]) => aliases.map(plainName));
  });
}

export function hasRequired(layout: Layout, has: (plain: string) => boolean): boolean {
  const required = Object.keys(layout.required).length;
  return namesOf(layout).every((aliases, i) => i >= required || aliases.some(has));
}

/** Whether a header with these names is the layout's. */
export function fits(layout: Layout, header: string[]): boolean {
  const names = new Set(header.map(plainName));
  return hasRequired(layout, (name) => names.has(name)) &&
    !layout.without?.some((name) => names.has(plainName(name)));
}

export function layoutWith(header: string[]): Layout | undefined {
  return defined.find((layout) => fits(layout, header));
}

/** Says what a header lacks, when it has nearly every column of a layout but not all that it needs. */
export function nearMiss(header: string[]): string | undefined {
  if (header.length < LEAST_RECOGNISABLE) return undefined;
  const names = new Set(header.map(plainName));
  for (const layout of defined) {
    const has = namesOf(layout).map((aliases) => aliases.some((name) => names.has(name)));
    const lacking = Object.values(layout.required).filter((_, i) => !has[i]).map(([, name]) =>
      name
    );
    const isNear = has.filter(Boolean).length >= Math.max(LEAST_RECOGNISABLE, has.length * 0.75);
    if (isNear && lacking.length > 0) return `${layout.name} output without ${lacking.join(", ")}`;
  }
}
