import assert from "node:assert/strict";
import { openFile } from "../../src/evidence/file.ts";
import { linkPath } from "../../src/formats/ntfs/file_table.ts";
import { linksHolding } from "../../src/formats/ntfs/folders.ts";
import { readMft } from "../../src/formats/ntfs/mft.ts";
import { corpus, testWith } from "../support/needs.ts";

testWith(["corpus"], "a search by names finds what a search of whole paths would", async () => {
  const { table } = await readMft(openFile(corpus("ntfs", "win7-system", "mft_win7")));
  const paths = Array.from(table.links.all(), (link) => linkPath(table, link).toLowerCase());
  for (
    const text of [
      "notepad",
      "drivers",
      ".inf",
      "32\\dr",
      "\\etc\\",
      "_",
      "{",
      "é",
      "orphan",
      "nowhere",
    ]
  ) {
    const expected = paths.flatMap((path, link) => path.includes(text) ? link : []);
    assert.deepEqual([...linksHolding(table, text)], expected, text);
  }
});
