import assert from "node:assert/strict";
import { openFile } from "../../src/evidence/file.ts";
import { readLog } from "../../src/formats/evtx/log.ts";

// deno-lint-ignore no-explicit-any
type Json = any;

/** Flattens evtx_dump's JSON to the names that we give values. */
function flatten(tag: string, node: Json, into: Record<string, string>) {
  const add = (name: string, value: Json) => {
    const text = [value ?? ""].flat().join("\n");
    into[name] = name in into ? `${into[name]}\n${text}` : text;
  };
  if (Array.isArray(node)) node.forEach((item) => flatten(tag, item, into));
  else if (node === null || typeof node !== "object") add(tag, node);
  else {
    const { "#attributes": attributes = {}, "#text": text, ...children } = node;
    if (/^(Complex)?Data$/.test(tag) && attributes.Name) add(attributes.Name, text);
    else {
      if (text !== undefined) add(tag, text);
      for (const [name, value] of Object.entries(attributes)) {
        if (!name.startsWith("xmlns")) add(`${tag}_${name}`, value);
      }
    }
    for (const [name, child] of Object.entries(children)) {
      // It tells elements of one name apart by a suffix.
      const stem = name.replace(/_\d+$/, "");
      flatten(stem in children ? stem : name, child, into);
    }
  }
  return into;
}

/** Drops what differs only in spelling: empty values, and the digits of a fraction. */
function comparable(fields: Record<string, string | undefined>) {
  return Object.fromEntries(
    Object.entries(fields).map(([name, value = ""]) => {
      const text = value.replace(/\n+$/, "");
      return [
        name,
        /^-?\d+\.\d+(e-?\d+)?$/.test(text) ? String(+Number(text).toPrecision(6)) : text,
      ];
    }).filter(([, value]) => value),
  );
}

/** Asserts that we and evtx_dump read the same records with the same values, and counts them. */
export async function assertSameAsPeer(path: string) {
  const { stdout } = await new Deno.Command("evtx_dump", { args: ["-t1", "-o", "jsonl", path] })
    .output();
  const exact = (_: string, value: Json, context?: { source: string }) =>
    Number.isInteger(value) ? context!.source.replace(/\.0$/, "") : value;
  const theirs = new TextDecoder().decode(stdout).split("\n").filter(Boolean)
    .map((line) => JSON.parse(line, exact).Event);
  const byNumber = new Map(theirs.map((event) => [event.System.EventRecordID, event]));
  let count = 0;
  await readLog(openFile(path), (record) => {
    if (record.recovered) return;
    count++;
    const { System, "#attributes": _, ...rest } = byNumber.get(record.system("EventRecordID"));
    const system = flatten("System", System, {});
    const ours = Object.fromEntries(Object.keys(system).map((name) => [name, record.system(name)]));
    assert.deepEqual(comparable(ours), comparable(system));
    assert.deepEqual(comparable(record.fields()), comparable(flatten("Event", rest, {})));
    assert.deepEqual(
      [record.type.channel, record.type.provider, String(record.type.id), record.time],
      [system.Channel, system.Provider_Name, system.EventID, system.TimeCreated_SystemTime],
    );
  });
  assert.equal(count, theirs.length, path);
  return count;
}
