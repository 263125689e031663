/**
 * Where an observation came from: bytes of a source or, where a library or a binary stands between
 * us and the bytes, a row (a SQLite rowid, a frame number).
 */
export type Citation =
  | { source: string; offset: number; length: number }
  | { source: string; row: number };

/**
 * A typed fact, as plain JSON with no clock and no absolute path of the examiner's machine. Times
 * are formatted, and integers that can pass 2^53 are decimal strings.
 */
export interface Observation {
  type: string;
  /** The artifact that was written, and can fail, on its own: `mft`, `prefetch`, `evtx:security`. */
  class: string;
  citations: Citation[];
  /** When it happened. */
  time?: string | null;
  /** The file or program that it is about, as the evidence spells it. */
  path?: string | null;
}

/** Names a type of observation and carries its fields for the compiler. */
export interface ObservationType<F> {
  readonly name: string;
  make(sourceClass: string, citations: Citation[], fields: F): Observation & F;
  is(observation: Observation): observation is Observation & F;
}

/** The observations of a type: `Observed<typeof execution>`. */
export type Observed<T> = T extends ObservationType<infer F> ? Observation & F : never;

export function defineObservation<F extends object>(name: string): ObservationType<F> {
  return {
    name,
    make: (sourceClass, citations, fields) => ({
      type: name,
      class: sourceClass,
      ...fields,
      citations,
    }),
    is: (observation): observation is Observation & F => observation.type === name,
  };
}

/** A list whose items may be made on demand. An array is one. */
export interface Rows<T> {
  readonly length: number;
  at(index: number): T | undefined;
}

/** Rows that cost nothing until a page of them is asked for. */
export function lazyRows<K, T>(keys: ArrayLike<K>, make: (key: K) => T): Rows<T> {
  return { length: keys.length, at: (index: number): T => make(keys[index]) };
}
