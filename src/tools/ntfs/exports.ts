import { EvidenceError } from "../../evidence/byte_source.ts";
import type { Export } from "../../formats/ntfs/export_table.ts";
import type { FileTable } from "../../formats/ntfs/file_table.ts";
import { isBodyfile, MFTECMD } from "../../formats/ntfs/export_layouts.ts";
import { hasLayout } from "../../formats/table/head.ts";
import type { Reading, SourceKind } from "../source.ts";
import { mft } from "./streams.ts";

export const mftecmd: SourceKind<FileTable> = {
  ...mft,
  recognise: (_file, head) => hasLayout(MFTECMD, head),
  async read({ bytes }, context) {
    const { readMftecmd } = await import("../../formats/ntfs/mftecmd.ts");
    return reading(
      "MFTECmd $MFT",
      await readMftecmd(bytes, { dateOrder: context.job.dateOrder, watch: context }),
    );
  },
};

export const bodyfile: SourceKind<FileTable> = {
  ...mft,
  recognise: (_file, head) => isBodyfile(head),
  async read({ bytes }, context) {
    const { readBodyfile } = await import("../../formats/ntfs/bodyfile.ts");
    return reading("bodyfile", await readBodyfile(bytes, context));
  },
};

function reading(name: string, { table, problems }: Export): Reading<FileTable> {
  if (table.rows === 0) throw new EvidenceError(`this ${name} export lists no files`);
  const note = `${name} export${
    table.hasFractions ? "" : ", whose times have lost their fractions"
  }`;
  return { value: table, records: table.rows, problems, note };
}
