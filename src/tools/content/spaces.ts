// Where things may lie that no file system lists.
import type { ByteSource } from "../../evidence/byte_source.ts";
import { attempt } from "../../formats/attempt.ts";
import { findSignatures, type Signatures } from "../../formats/carving/signatures.ts";
import { unallocatedRuns } from "../../formats/ntfs/content.ts";
import type { Volume } from "../../formats/ntfs/volume.ts";
import type { Extent } from "../../formats/partitions/partition.ts";
import type { PartitionTable } from "../../formats/partitions/table.ts";
import type { Context } from "../context.ts";
import { remembered } from "../external/cache.ts";
import { disk, ntfsVolume } from "../ntfs/images.ts";
import type { Scope } from "../scope.ts";
import { gapRow, type Source } from "../source.ts";
import { isMemoryImage, isWiped, lostItsStart } from "./reasons.ts";

export interface Space {
  /** The source that its offsets are in. */
  id: string;
  bytes: ByteSource;
  /** `free` in a volume or between partitions, `wiped` where no file system is left. */
  nature: "free" | "wiped" | "memory";
  /** The structures around it were destroyed, so what it holds may not be old. */
  tampered: boolean;
  extents(): Extent[];
}

/** All of a host's spaces or, with `only`, that of one volume, disk or file. */
export async function spacesOf(context: Context, host: Scope, only?: string): Promise<Space[]> {
  const spaces: Space[] = [];
  for (const source of host.sources) {
    const { id, bytes, kind } = source;
    const free = (extents: () => Extent[]): Space => {
      return { id, bytes, nature: "free", tampered: lostItsStart(source), extents };
    };
    if (isMemoryImage(source)) spaces.push(whole(id, bytes, "memory"));
    else if (isWiped(source, host)) spaces.push(whole(id, bytes, "wiped"));
    else if (kind === disk) {
      const table = await context.load(source as Source<PartitionTable>);
      spaces.push(free(() => between(table?.partitions ?? [], bytes.size)));
    } else if (kind === ntfsVolume) {
      const volume = (await context.load(source as Source<Volume>))!;
      // Without $Bitmap, any cluster may be free.
      spaces.push(
        free(() => attempt(() => [...unallocatedRuns(volume)]) ?? between([], bytes.size)),
      );
    }
  }
  if (only === undefined) return spaces;
  const within = spaces.filter(({ id }) => id === only || id.startsWith(`${only}/`));
  return within.length > 0 ? within : [whole(only, await context.inventory.bytes(only), "wiped")];
}

/** Searches a space, once a run, and says so in coverage. */
export async function searched(context: Context, space: Space): Promise<Signatures> {
  const found = await remembered(
    context,
    `signatures ${space.id}`,
    () => findSignatures(space.bytes, space.extents(), context),
  );
  const { programs, chunks, problems } = found;
  const note = [...problems, `${space.nature} space, for programs and event log chunks`].join("; ");
  const row = gapRow(space.id, "carving", problems.length > 0 ? "partial" : "read", note);
  context.gap({ ...row, records: programs.length + chunks.length });
  return found;
}

function whole(id: string, bytes: ByteSource, nature: Space["nature"]): Space {
  return {
    id,
    bytes,
    nature,
    tampered: nature === "wiped",
    extents: () => between([], bytes.size),
  };
}

function between(used: Extent[], size: number): Extent[] {
  let offset = 0;
  return [...used.toSorted((a, b) => a.offset - b.offset), { offset: size, length: 0 }]
    .map((next) => {
      const gap = { offset, length: Math.min(next.offset, size) - offset };
      offset = Math.max(offset, next.offset + next.length);
      return gap;
    }).filter(({ length }) => length > 0);
}
