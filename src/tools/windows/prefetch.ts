import { fromBytes, read } from "../../evidence/byte_source.ts";
import { Damage } from "../../formats/damage.ts";
import {
  isCompressed,
  parsePrefetch,
  type Prefetch,
  unpack,
} from "../../formats/prefetch/prefetch.ts";
import { baseName } from "../../formats/text.ts";
import { execution } from "../host_observations.ts";
import type { Citation } from "../observation.ts";
import type { Reading, Source } from "../source.ts";
import { type Artifacts, cite, spanOf } from "./artifacts.ts";
import { prefetchFile } from "./observations.ts";

const NAME_LIMIT = 29;

/** A prefetch file, from its own bytes or from an export. */
export interface PrefetchRecord
  extends Pick<Prefetch, "executable" | "hash" | "runCount" | "runTimes" | "files"> {
  serials: string[];
  citations: Citation[];
  /** Where one of `files` is named, if `citations` do not cover it. */
  citeFile?(index: number): Citation[];
}

export function readPrefetch(source: Source): Reading<Artifacts> {
  const stored = read(source.bytes);
  const plain = isCompressed(stored) ? unpack(stored) : stored;
  const damage = new Damage();
  const { header, fileOffsets, volumes, ...parsed } = parsePrefetch(plain, damage);
  const cited = plain === stored ? source.id : `${source.id}/decompressed`;
  const value = prefetchArtifacts([{
    ...parsed,
    serials: volumes.map(({ serial }) => serial),
    citations: cite(cited, header),
    citeFile: (
      i,
    ) => [{ source: cited, offset: fileOffsets[i], length: fileOffsets[i + 1] - fileOffsets[i] }],
  }]);
  return {
    value,
    records: 1,
    span: spanOf(value.observations),
    problems: damage.problems,
    views: plain === stored ? {} : { decompressed: fromBytes(plain) },
  };
}

export function prefetchArtifacts(records: PrefetchRecord[]): Artifacts {
  const found: Required<Omit<Artifacts, "hive">> = { observations: [], loaded: [] };
  for (const record of records) {
    const { executable, hash, runCount: run_count, runTimes, files } = record;
    const own = files.findIndex((file) => isProgram(baseName(file), executable));
    const path = files[own] ?? executable;
    const citationsOf = (index: number): Citation[] => [
      ...record.citations,
      ...record.citeFile?.(index) ?? [],
    ];
    const citations = own < 0 ? record.citations : citationsOf(own);
    const time = runTimes[0] ?? null;
    found.observations.push(
      prefetchFile.make("prefetch", citations, {
        path,
        executable,
        hash,
        time,
        run_times: runTimes,
        run_count,
        files_loaded: files.length,
        volume_serials: record.serials,
      }),
      ...(time ? runTimes : [null]).map((time) =>
        execution.make("prefetch", citations, { artifact: "prefetch", path, time, run_count })
      ),
    );
    found.loaded.push({ files, by: path, time, citationsOf });
  }
  return found;
}

function isProgram(name: string, executable: string): boolean {
  const companion = name.length > NAME_LIMIT && /\.(mui|config|manifest|local)$/i.test(name);
  return !companion && name.slice(0, NAME_LIMIT).toUpperCase() === executable.toUpperCase();
}
