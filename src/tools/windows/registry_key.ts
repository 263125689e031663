import { read } from "../../evidence/byte_source.ts";
import { Damage } from "../../formats/damage.ts";
import { type Key, openHive } from "../../formats/registry/hive.ts";
import { bytesOf, textOf, typeName } from "../../formats/registry/value.ts";
import type { Context } from "../context.ts";
import type { Observation } from "../observation.ts";
import { gapRow, type Source } from "../source.ts";
import { ArgumentError, type Found } from "../tool.ts";
import { type Artifacts, cite } from "./artifacts.ts";
import { citeValue, keysAt } from "./hive_keys.ts";
import { registryKey, registryValue } from "./observations.ts";

const MAX_DATA = 4096;

/** The keys at a path, each followed by its values and then its subkeys. */
export async function readKey(
  source: Source<Artifacts>,
  path: string,
  context: Context,
): Promise<Found> {
  const hive = (await context.load(source))?.hive;
  if (!hive) return { observations: [] };
  const damage = new Damage();
  const root = openHive(read(hive.bytes), damage);
  const keyRow = (key: Key): Observation =>
    registryKey.make(hive.class, cite(hive.cited, key.node), { key: key.path, time: key.written });
  const keys = keysAt(root, path);
  const observations = keys.flatMap((key) => [
    keyRow(key),
    ...key.values.map((value) => {
      const text = textOf(value);
      return registryValue.make(hive.class, citeValue(hive.cited, value), {
        key: key.path,
        name: value.name,
        value_type: typeName(value),
        data: text.slice(0, MAX_DATA).toWellFormed(),
        size: bytesOf(value).length,
        truncated: text.length > MAX_DATA,
      });
    }),
    ...key.subkeys.map(keyRow),
  ]);
  if (damage.problems.length > 0) {
    context.gap(gapRow(`${source.id}/${path}`, "registry", "partial", damage.problems.join("; ")));
  } else if (keys.length === 0 && /^HK/i.test(path)) {
    throw new ArgumentError(
      `Give \`key\` from the hive's own root, without "${path.split("\\")[0]}".`,
    );
  }
  return { observations, summary: { keys_found: keys.length } };
}
