// USN_RECORD_V2, V3 and V4: https://learn.microsoft.com/windows/win32/api/winioctl/

/** `USN_REASON_*`. They add up from a file's first open to its last close. */
export const Reason = {
  DATA_OVERWRITE: 0x1,
  DATA_EXTEND: 0x2,
  DATA_TRUNCATION: 0x4,
  NAMED_DATA_OVERWRITE: 0x10,
  NAMED_DATA_EXTEND: 0x20,
  NAMED_DATA_TRUNCATION: 0x40,
  FILE_CREATE: 0x100,
  FILE_DELETE: 0x200,
  EA_CHANGE: 0x400,
  SECURITY_CHANGE: 0x800,
  RENAME_OLD_NAME: 0x1000,
  RENAME_NEW_NAME: 0x2000,
  INDEXABLE_CHANGE: 0x4000,
  BASIC_INFO_CHANGE: 0x8000,
  HARD_LINK_CHANGE: 0x10000,
  COMPRESSION_CHANGE: 0x20000,
  ENCRYPTION_CHANGE: 0x40000,
  OBJECT_ID_CHANGE: 0x80000,
  REPARSE_POINT_CHANGE: 0x100000,
  STREAM_CHANGE: 0x200000,
  TRANSACTED_CHANGE: 0x400000,
  INTEGRITY_CHANGE: 0x800000,
  DESIRED_STORAGE_CLASS_CHANGE: 0x1000000,
  CLOSE: 0x80000000,
} as const;

export function reasonNames(reasons: number): string[] {
  return Object.entries(Reason).filter(([, bit]) => reasons & bit).map(([name]) => name);
}

/** No record crosses a page of the journal, and none is longer than one. */
export const USN_PAGE = 4096;
export const RANGE_VERSION = 4;

/** Version 3 has 128-bit file references, which push its later fields back by this much. */
export function widening(version: number): number {
  return version === 2 ? 0 : 16;
}

export function usnAt(view: DataView, at: number): number {
  const body = at + 24 + widening(view.getUint16(at + 4, true));
  return view.getUint32(body, true) + view.getUint32(body + 4, true) * 2 ** 32;
}

/** The length of the well-formed record that starts at `at` and ends by `end`, or 0. */
export function recordLength(view: DataView, at: number, end: number = view.byteLength): number {
  if (at + 64 > end) return 0;
  const length = view.getUint32(at, true);
  const version = view.getUint32(at + 4, true);
  if (length < 64 || length > USN_PAGE || length % 8 !== 0 || at + length > end) return 0;
  if (version === RANGE_VERSION) {
    return 64 + view.getUint16(at + 60, true) * view.getUint16(at + 62, true) === length
      ? length
      : 0;
  }
  const nameAt = 60 + widening(version);
  if ((version !== 2 && version !== 3) || nameAt > length) return 0;
  const nameLength = view.getUint16(at + nameAt - 4, true);
  const slack = length - nameAt - nameLength;
  const named = view.getUint16(at + nameAt - 2, true) === nameAt && nameLength % 2 === 0;
  return named && slack >= 0 && slack < 16 ? length : 0;
}

/** Whether the first thing in these bytes, after any zeros, is a record. */
export function startsWithRecord(view: DataView): boolean {
  let at = 0;
  while (at + 8 <= view.byteLength && view.getUint32(at, true) === 0) at += 8;
  return recordLength(view, at) > 0;
}
