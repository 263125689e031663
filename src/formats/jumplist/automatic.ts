// https://github.com/libyal/dtformats/blob/main/documentation/Jump%20lists%20format.asciidoc
import { salvage } from "../salvage.ts";
import { Struct } from "../bytes.ts";
import type { Damage } from "../damage.ts";
import { parseLink } from "../lnk/lnk.ts";
import { utf16 } from "../text.ts";
import { formatOptionalTime } from "../time.ts";

/** What the `DestList` stream says of one destination. */
export interface Destination {
  path: string;
  /** When it was last opened. */
  time: string | null;
  pinned: boolean;
  /** From Windows 10. */
  count?: number;
  range: Struct;
}

/** A destination and its link, by the name of the link's stream. Either can outlive the other. */
interface Entry {
  stream: string;
  destination?: Destination;
  link?: ReturnType<typeof parseLink>;
}

/** The entries in the streams of an `.automaticDestinations-ms` file, most recent first. */
export function parseAutomatic(streams: Map<string, Uint8Array>, damage: Damage): Entry[] {
  const entries = new Map<string, Entry>();
  const list = streams.get("DestList");
  salvage(damage, "its DestList is cut short", () => {
    if (!list?.length) return;
    for (const entry of destinations(new Struct(list, "DestList"))) {
      entries.set(entry.stream, entry);
    }
  });
  for (const [stream, bytes] of streams) {
    if (!/^[0-9a-f]+$/.test(stream)) continue;
    const read = (): Entry["link"] => parseLink(new Struct(bytes, "shell link"), damage);
    const link = salvage(damage, "a link is unreadable", read, `stream ${stream}`);
    if (link) entries.set(stream, { ...entries.get(stream), stream, link });
  }
  if (!list && entries.size > 0) damage.add("it has no DestList, which holds its times");
  return [...entries.values()];
}

function* destinations(list: Struct): Iterable<Entry> {
  const windows10 = list.u32(0) > 1;
  const pathAt = windows10 ? 130 : 114;
  for (let i = 0, at = 32; i < list.u32(4); i++) {
    const range = list.struct(at, pathAt + 2 * list.u16(at + pathAt - 2), "DestList entry");
    const destination = {
      path: utf16(range.bytes.subarray(pathAt)),
      time: formatOptionalTime(range.u64(100)),
      pinned: range.i32(108) >= 0,
      count: windows10 ? range.u32(116) : undefined,
      range,
    };
    yield { stream: range.u32(88).toString(16), destination };
    at += range.length;
    // A property store follows, after its size.
    if (windows10) at += 4 + list.u32(at);
  }
}
