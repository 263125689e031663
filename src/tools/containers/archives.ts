import type { ByteSource } from "../../evidence/byte_source.ts";
import { spill } from "../../evidence/spill.ts";
import { Damage } from "../../formats/damage.ts";
import { baseName } from "../../formats/text.ts";
import type { Context } from "../context.ts";
import { HEAD_SIZE, type Member, type Reading, type Source } from "../source.ts";
import { expand, MEMBER_COST } from "./limits.ts";
import { decodeName, hasEncodedNames } from "./velociraptor.ts";

export async function readZip({ bytes, file }: Source, { job }: Context): Promise<Reading<null>> {
  const { listZip } = await import("../../formats/archive/zip.ts");
  const entries = await listZip(bytes, job.password);
  expand(file, entries.reduce((sum, { size }) => sum + size + MEMBER_COST, 0));
  const members = entries.map((entry): Member => {
    // Some Windows programs write backslashes, though the format forbids them.
    const member = { name: entry.name.replaceAll("\\", "/"), size: entry.size };
    if ("inPlace" in entry) return { ...member, open: once(entry.inPlace) };
    const open = once(() => spill(job.scratch, entry.extract));
    return { ...member, open, head: async () => await entry.head(HEAD_SIZE) };
  });
  const encoded = hasEncodedNames(members);
  return listing(encoded ? members.map((m) => ({ ...m, name: decodeName(m.name) })) : members);
}

export async function readGzip({ bytes, file }: Source, { job }: Context): Promise<Reading<null>> {
  const { gunzip, gzipHead, gzipSize } = await import("../../formats/archive/gzip.ts");
  const head = gzipHead(bytes, HEAD_SIZE);
  const inflate = (): Promise<ByteSource> =>
    spill(job.scratch, (write) =>
      gunzip(bytes, (chunk) => {
        expand(file, chunk.length);
        write(chunk);
      }));
  return listing([{
    name: baseName(file.name).replace(/(?<=.)\.gz(ip)?$/i, "").replace(/\.tgz$/i, ".tar"),
    size: gzipSize(bytes),
    head: () => Promise.resolve(head),
    open: once(inflate),
  }]);
}

export async function readTar({ bytes, file }: Source): Promise<Reading<null>> {
  const { listTar } = await import("../../formats/archive/tar.ts");
  const damage = new Damage();
  const members = Array.from(listTar(bytes, damage), ([name, data]): Member => {
    expand(file, MEMBER_COST);
    return { name, size: data.size, open: () => data };
  });
  return listing(members, damage);
}

/** Members under names that stay inside their archive and tell them apart. */
function listing(stored: Member[], damage: Damage = new Damage()): Reading<null> {
  const uses = new Map<string, number>();
  const members = stored.flatMap((member) => {
    const parts = member.name.split("/").filter((part) => part !== "" && part !== ".");
    if (parts.includes("..")) {
      damage.add('a member named with ".." leads out of the archive, and is not read', member.name);
      return [];
    }
    const name = parts.join("/") || "unnamed";
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    return [{ ...member, name: use === 1 ? name : `${name} (${use})` }];
  });
  return { value: null, records: members.length, members, problems: damage.problems };
}

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => made ??= make();
}
