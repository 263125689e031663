import { type ByteSource, fromBytes, read } from "../../evidence/byte_source.ts";
import { Damage } from "../../formats/damage.ts";
import { parseBaseBlock } from "../../formats/registry/base_block.ts";
import { countKeys, type Key, openHive } from "../../formats/registry/hive.ts";
import { replay } from "../../formats/registry/logs.ts";
import { parseShimcache } from "../../formats/shimcache/shimcache.ts";
import { baseName } from "../../formats/text.ts";
import type { Context } from "../context.ts";
import type { EvidenceFile, Reading, Source } from "../source.ts";
import { type Artifacts, cite, ownerOf, spanOf } from "./artifacts.ts";
import { observeHive } from "./hive_keys.ts";
import { markSeeds, shimcacheFile } from "./traces.ts";

/** A hive is known by keys at its root, whatever its file is called. */
const HIVES = Object.entries({
  system: ["Select"],
  software: ["Microsoft", "Classes"],
  amcache: ["Root"],
  ntuser: ["Software"],
  usrclass: ["Local Settings"],
  sam: ["SAM"],
  security: ["Policy"],
});

export async function readHive(source: Source, context: Context): Promise<Reading<Artifacts>> {
  const stored = read(source.bytes);
  const { dirty, fileName } = parseBaseBlock(stored);
  const damage = new Damage();
  const parts = logsOf(source, context);
  const logs = await Promise.all(dirty ? parts.map(async (log) => read(await log.open())) : []);
  const replayed = dirty ? replay(stored, logs, damage) : undefined;
  if (dirty && !replayed) {
    const reason = parts.length > 0 ? "no log beside it applies" : "its logs are not beside it";
    damage.add(
      `the hive is dirty and ${reason}, so its newest changes are missing: ` +
        "collect its .LOG1 and .LOG2 files with it",
    );
  }

  const root = openHive(replayed ?? stored, damage);
  const records = countKeys(replayed ?? stored, damage);
  const bytes: ByteSource = replayed ? fromBytes(replayed) : source.bytes;
  const hive = { bytes, cited: source.id + (replayed ? "/replayed" : ""), class: classOf(root) };
  const user = ownerOf(source.id) ?? /\\([^\\]+)\\ntuser\.dat$/i.exec(fileName)?.[1];
  const observations = markSeeds(observeHive(root, { ...hive, user, damage }));
  return {
    value: { observations, hive },
    records,
    span: spanOf(observations),
    problems: damage.problems,
    note: replayed && `replayed from ${parts.map(({ id }) => baseName(id)).join(" and ")}`,
    parts,
    views: replayed && { replayed: bytes },
  };
}

/** An AppCompatCache value that was saved by itself. */
export function readShimcache({ id, bytes }: Source): Reading<Artifacts> {
  const damage = new Damage();
  const observations = parseShimcache(read(bytes), damage)
    .map((entry) => shimcacheFile(cite(id, ...entry.ranges), entry));
  const { problems } = damage;
  return {
    value: { observations },
    records: observations.length,
    span: spanOf(observations),
    problems,
  };
}

function logsOf({ id }: Source, { inventory }: Context): EvidenceFile[] {
  const folder = id.slice(0, id.lastIndexOf("/") + 1);
  const isLog = (file: EvidenceFile): boolean =>
    /^\.log[12]?$/i.test(file.id.slice(id.length)) && file.id.startsWith(folder) &&
    file.id.slice(0, id.length).toLowerCase() === id.toLowerCase();
  return inventory.files.values().filter(isLog).toArray();
}

function classOf(root: Key): string {
  const [name] = HIVES.find(([, keys]) => keys.every((key) => root.key(key))) ?? ["other"];
  return `registry:${name}`;
}
