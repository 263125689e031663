import { defineLayout } from "../../formats/table/layout.ts";

export const MFTECMD_J = defineLayout({
  name: "MFTECmd $J",
  required: {
    name: ["text", "Name"],
    entry: ["integer", "EntryNumber"],
    sequence: ["integer", "SequenceNumber"],
    parent: ["integer", "ParentEntryNumber"],
    parentSequence: ["integer", "ParentSequenceNumber"],
    usn: ["big", "UpdateSequenceNumber"],
    time: ["time", "UpdateTimestamp"],
    reasons: ["text", "UpdateReasons"],
    attributes: ["text", "FileAttributes"],
  },
});
