/** What a cell of each type gives. An empty cell is `""` as text, and otherwise `null`. */
export interface CellTypes {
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

export function defineLayout<const L extends Layout>(layout: L): L {
  return layout;
}

/** A column's name without what people and spreadsheets change in it. */
export function plainName(name: string): string {
  return name.toLowerCase().replace(/[\s"_-]/g, "");
}

/** Whether these plain names are the layout's. */
export function fits(layout: Layout, names: ReadonlySet<string>): boolean {
  const has = (name: string): boolean => names.has(plainName(name));
  return Object.values(layout.required).every(([, ...aliases]) => aliases.some(has)) &&
    !layout.without?.some(has);
}
