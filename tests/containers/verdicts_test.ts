import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { examine } from "../support/agent.ts";
import { corpus, testWith } from "../support/needs.ts";
import { acquire, convert, folderWith, run } from "./support.ts";

async function verdicts(evidence: string): Promise<string[]> {
  const { findings, coverage, complete } = await examine(evidence);
  assert.ok(complete && findings.length > 0, `${evidence}: ${JSON.stringify(coverage)}`);
  return findings.map(({ kind, verdict, title }: Record<string, string>) =>
    `${kind} ${verdict} ${title}`
  );
}

testWith(
  ["corpus", "ewfacquire", "qemu-img", "7z", "split"],
  "a volume gives the same verdicts in every container",
  async () => {
    const raw = corpus("ntfs/copies/volume.dd");
    using temp = folderWith({});
    acquire(temp.path, raw, "-c", "none");
    run(temp.path, "split", "-b", "1000000", "-a", "3", "--numeric-suffixes=1", raw, "split.");
    convert(temp.path, raw, "fixed.vhd", "subformat=fixed,force_size=on");
    convert(temp.path, raw, "dynamic.vhd", "subformat=dynamic");
    convert(temp.path, raw, "dynamic.vhdx", "block_size=1M");
    run(temp.path, "7z", "a", "-mm=Deflate64", "-mx=1", "kape.zip", "dynamic.vhdx");
    const expected = await verdicts(raw);
    for (
      const name of ["pc.E01", "split.001", "fixed.vhd", "dynamic.vhd", "dynamic.vhdx", "kape.zip"]
    ) {
      assert.deepEqual(await verdicts(temp.join(name)), expected, name);
    }
  },
);

testWith(
  ["corpus", "7z"],
  "a collection gives the same verdicts in KAPE's and Velociraptor's zips",
  async () => {
    const folder = corpus("ntfs/timestomp");
    const stream = (name: string) => Buffer.from(Deno.readFileSync(`${folder}/D/${name}`));
    const [mft, journal, hole] = [stream("$MFT"), stream("$Extend/$J"), 2 ** 36];
    const used = mft.lastIndexOf("FILE0") + 1024;
    const drive = "uploads/ntfs/%5C%5C.%5CD%3A";
    const index = (...ranges: object[]) => JSON.stringify({ ranges });
    using temp = folderWith({
      [`${drive}/$Boot`]: stream("$Boot"),
      [`${drive}/$LogFile`]: stream("$LogFile"),
      [`${drive}/$MFT`]: mft.subarray(0, used),
      [`${drive}/$MFT.idx`]: index(
        { file_length: used, length: used },
        { file_offset: used, original_offset: used, length: mft.length - used },
      ),
      [`${drive}/$Extend/$UsnJrnl%3A$J`]: journal,
      [`${drive}/$Extend/$UsnJrnl%3A$J.idx`]: index(
        { length: hole },
        { original_offset: hole, file_length: journal.length, length: journal.length },
      ),
    });
    run(temp.path, "7z", "a", "-mx=1", "velociraptor.zip", "uploads");
    run(folder, "7z", "a", "-mm=Deflate64", temp.join("kape.zip"), ".");
    const expected = await verdicts(folder);
    for (const name of ["kape.zip", "velociraptor.zip", "uploads"]) {
      assert.deepEqual(await verdicts(temp.join(name)), expected, name);
    }
  },
);
