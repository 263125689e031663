import { firstLines } from "../table/head.ts";
import { defineLayout } from "../table/layout.ts";

export const MFTECMD = defineLayout({
  name: "MFTECmd $MFT",
  required: {
    entry: ["integer", "EntryNumber"],
    sequence: ["integer", "SequenceNumber"],
    inUse: ["boolean", "InUse"],
    folder: ["text", "ParentPath"],
    name: ["text", "FileName"],
    created: ["time", "Created0x10"],
    modified: ["time", "LastModified0x10"],
  },
  optional: {
    parent: ["integer", "ParentEntryNumber"],
    parentSequence: ["integer", "ParentSequenceNumber"],
    size: ["integer", "FileSize"],
    directory: ["boolean", "IsDirectory"],
    isStream: ["boolean", "IsAds"],
    attributes: ["text", "SiFlags"],
    namespace: ["text", "NameType"],
    changed: ["time", "LastRecordChange0x10"],
    accessed: ["time", "LastAccess0x10"],
    nameCreated: ["time", "Created0x30"],
    nameModified: ["time", "LastModified0x30"],
    nameChanged: ["time", "LastRecordChange0x30"],
    nameAccessed: ["time", "LastAccess0x30"],
    usn: ["big", "UpdateSequenceNumber"],
    lsn: ["big", "LogfileSequenceNumber"],
  },
});

/**
 * https://wiki.sleuthkit.org/index.php?title=Body_file: MD5, name, inode, mode, UID, GID, size, and
 * the accessed, modified, changed and created times. A name may itself hold a `|`.
 */
export const BODY_LINE =
  /^[\da-f]*\|([^\r\n]*)\|(\d+)(-[-\d]*)?\|([^|]*)\|[^|]*\|[^|]*\|(\d*)((?:\|-?[\d.]*){4})\s*$/i;

/** Ends the name of a deleted file. */
export const BODY_DELETED = / \(deleted(-realloc)?\)$/;

/** Ends the name in a line that has the times of `$FILE_NAME`. */
export const BODY_FILE_NAME = " ($FILE_NAME)";

export function isBodyfile(head: Uint8Array): boolean {
  const lines = firstLines(head).slice(0, 2048).split(/[\r\n]/, 16);
  return lines.some((line) => BODY_LINE.test(line));
}
