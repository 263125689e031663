import { type ByteSource, EvidenceError, slice } from "../../evidence/byte_source.ts";
import { scan } from "../../evidence/scan.ts";
import { spill } from "../../evidence/spill.ts";
import type { Context } from "../context.ts";
import { remembered } from "../external/cache.ts";
import type { Observed } from "../observation.ts";
import { gapRow } from "../source.ts";
import type { ContentFile } from "./files.ts";
import { hashesOf, measureEntropy } from "./measure.ts";
import { carvedProgram } from "./observations.ts";
import { searched, type Space } from "./spaces.ts";

/** A header can claim gigabytes. */
const MAX_PROGRAM = 256 * 1024 * 1024;
const DOS_HEADER = 64;

interface Carved extends ContentFile {
  offset: number;
  library: boolean;
  open(): ByteSource;
}

/** The programs in a space, each taken to lie in one piece. */
export async function programsIn(context: Context, space: Space): Promise<Carved[]> {
  const { programs } = await searched(context, space);
  return programs.map(({ offset, size, library }) => ({
    id: `${space.id}/carved/${offset}.${library ? "dll" : "exe"}`,
    path: `${space.id}/carved/${offset}.${library ? "dll" : "exe"}`,
    state: "carved",
    offset,
    library,
    open: () => slice(space.bytes, offset, Math.min(size, MAX_PROGRAM)),
    cite: (start, length) => [{ source: space.id, offset: offset + start, length }],
  }));
}

/** Copies each program in a space to scratch, where the other tools can read it by its id. */
export async function carve(
  context: Context,
  space: Space,
): Promise<Observed<typeof carvedProgram>[]> {
  const carved = [];
  // Programs can overlap, so without a bound their copies could be far larger than the space.
  let room = space.bytes.size;
  for (const { id, library, open, cite } of await programsIn(context, space)) {
    try {
      const bytes = await remembered(
        context,
        `carved ${id}`,
        () =>
          (room -= open().size) < 0
            ? Promise.resolve(open())
            : spill(context.job.scratch, async (write) => void await scan(open(), write, context)),
      );
      context.inventory.addView(id, bytes);
      const { size, entropy } = await measureEntropy(bytes, context);
      const fields = { id, space: space.id, size, library, entropy };
      const hashes = await hashesOf(bytes, context);
      carved.push(carvedProgram.make("content", cite(0, DOS_HEADER), { ...fields, hashes }));
    } catch (error) {
      if (!(error instanceof EvidenceError)) throw error;
      context.gap(gapRow(id, "carving", "failed", error.message));
    }
  }
  return carved;
}
