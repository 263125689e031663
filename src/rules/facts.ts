import type { Observation, ObservationType } from "../tools/observation.ts";
import type { ToolResult } from "../tools/result.ts";

/** What a set of tool calls returned. */
export class Facts {
  readonly #indexes = new Map<unknown, Map<unknown, Map<unknown, Observation[]>>>();
  readonly #types: Map<string, Observation[]>;
  /** No call failed and every source behind them was read whole, so absence means something. */
  readonly whole: boolean;

  constructor(readonly results: ToolResult[]) {
    this.#types = Map.groupBy(results.flatMap((result) => result.observations), (row) => row.type);
    this.whole = results.every((result) => !result.error && result.gaps.length === 0);
  }

  of<F>(type: ObservationType<F>): (Observation & F)[] {
    return (this.#types.get(type.name) ?? []) as (Observation & F)[];
  }

  /**
   * The observations for which `key` gives `value`. The index is kept for each `key` function, so
   * pass one that is declared once.
   */
  where<F, K extends string | number | null>(
    type: ObservationType<F>,
    key: (observation: Observation & F) => K,
    value: K,
  ): (Observation & F)[] {
    const index = this.#indexes.getOrInsertComputed(type, () => new Map())
      .getOrInsertComputed(key, () => Map.groupBy(this.of(type), key));
    return (index.get(value) ?? []) as (Observation & F)[];
  }
}
