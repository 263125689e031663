// 1 GB of event log, made of the corpus's real chunks or, without the corpus, of generated ones.
import { appendFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dump as toYaml } from "js-yaml";
import * as events from "../../cases/evtx/events.ts";
import { fileHeader, writeLog } from "../../cases/evtx/writer.ts";
import { sha256 } from "../../src/crypto/digest.ts";
import { hasMagic } from "../../src/formats/bytes.ts";
import { CHUNK_BYTES, CHUNK_MAGIC, readLoneChunk } from "../../src/formats/evtx/chunk.ts";
import { corpus } from "../support/needs.ts";
import {
  cached,
  investigation,
  type Measure,
  memoryLimit,
  peer,
  ratio,
  type Row,
} from "./measure.ts";

const MEGABYTES = Number(Deno.env.get("PROBATIVE_BENCH_MB") ?? 1000);
const IS_REAL = Deno.env.has("PROBATIVE_CORPUS");

export async function benchmark(measure: Measure): Promise<Row[]> {
  const origin = IS_REAL ? "real" : "generated";
  const folder = await cached(`evtx-${origin}-${MEGABYTES}-1`, (folder) => {
    writeLargeLog(join(folder, "large.evtx"));
    for (const count of [100, 3000]) writeRules(join(folder, `${count}`), count);
  });
  const log = join(folder, "large.evtx");
  const ours = await measure(investigation(log));
  const dump = await measure(peer("evtx_dump -o jsonl", "evtx_dump", "-o", "jsonl", log));
  const withRules = (count: number) =>
    measure({ ...investigation(log, "--sigma", join(folder, `${count}`)), name: `${count} rules` });
  return [
    ratio(`time, ${MEGABYTES} MB of ${origin} chunks`, ours, dump, 0.5),
    memoryLimit("memory", ours, 400),
    ratio("time, with 3,000 Sigma rules", await withRules(3000), await withRules(100), 3),
  ];
}

function writeLargeLog(path: string): void {
  const chunks = (IS_REAL ? realLogs() : [generatedLog()]).flatMap((log) =>
    Array.from({ length: log.length >> 16 }, (_, i) => log.subarray(4096 + i * CHUNK_BYTES))
      .map((rest) => rest.subarray(0, CHUNK_BYTES)).filter(isFull)
  );
  const count = Math.round(MEGABYTES * 1e6 / CHUNK_BYTES);
  writeFileSync(path, fileHeader(count, 1, false));
  for (let i = 0; i < count; i++) appendFileSync(path, chunks[i % chunks.length]);
}

/** A large log is made of full chunks, where most of a small one is empty. */
function isFull(chunk: Uint8Array): boolean {
  let used = 0;
  const reader = readLoneChunk(chunk, 0, ({ length, recovered }) => used += recovered ? 0 : length);
  return hasMagic(chunk, CHUNK_MAGIC) && reader.damage.problems.length === 0 &&
    used > 0.9 * CHUNK_BYTES;
}

function realLogs(): Uint8Array[] {
  return readdirSync(corpus("artifacts/evtx"), { recursive: true, encoding: "utf8" }).sort()
    .filter((name) => name.endsWith(".evtx"))
    .map((name) => readFileSync(corpus("artifacts/evtx", name)));
}

function generatedLog(): Uint8Array {
  return writeLog(Array.from({ length: 20_000 }, (_, i) => {
    const time = new Date(Date.UTC(2024, 0, 1, 0, i)).toISOString();
    const image = `C:\\Program Files\\${word(i % 50)}\\${word(i % 70)}.exe`;
    if (i % 10 === 0) {
      return events.processCreated({ time, image, commandLine: `${image} /${word(i)}` });
    }
    if (i % 10 < 3) return events.loggedOn({ time, address: `10.0.0.${i % 200}` });
    return events.connectionAllowed({ time, image, address: `10.0.1.${i % 200}`, port: 443 });
  }));
}

function word(seed: number): string {
  return parseInt(sha256(String(seed)).slice(0, 12), 16).toString(36);
}

/** Rules of the sizes, shapes and log sources that public collections have, one to a file. */
function writeRules(folder: string, count: number): void {
  mkdirSync(folder);
  for (let i = 0; i < count; i++) {
    const words = (from: number, length: number) =>
      Array.from({ length }, (_, k) => word(i * 100 + from + k));
    const program = ["powershell", "cmd", "rundll32", "svchost", word(i)][i % 7] ?? word(i);
    const process = [{ category: "process_creation" }, {
      "Image|endswith": `\\${program}.exe`,
      "CommandLine|contains": words(0, 8),
    }];
    const [logsource, selection] = [
      [{ service: "security" }, {
        EventID: [4624, 4672, 4688, 4907, 5156][i % 9 % 5],
        "SubjectUserName|contains": words(0, 4),
      }],
      [{ service: "system" }, { EventID: 7045, "ImagePath|contains": words(0, 6) }],
      [{ category: "registry_set" }, { "TargetObject|contains": words(0, 6) }],
      [{ category: "file_event" }, { "TargetFilename|endswith": words(0, 6) }],
      [{ category: "ps_script" }, { "ScriptBlockText|contains|all": words(0, 3) }],
    ][i % 10] ?? process;
    const rule = {
      title: `Generated rule ${i}`,
      id: sha256(`rule ${i}`).slice(0, 32),
      status: "test",
      description: words(20, 20).join(" "),
      references: words(40, 2).map((page) => `https://example.org/${page}`),
      date: "2024-01-01",
      tags: ["attack.execution", "attack.t1059"],
      logsource: { product: "windows", ...logsource },
      detection: {
        selection,
        filter: { "ParentImage|startswith": words(50, 2).map((name) => `C:\\${name}\\`) },
        condition: "selection and not filter",
      },
      falsepositives: ["Unknown"],
      level: "medium",
    };
    writeFileSync(join(folder, `${i}.yml`), toYaml(rule));
  }
}
