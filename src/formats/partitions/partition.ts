/** One partition, in bytes. */
export interface Partition {
  /** `p1`, `p2`…, in the order of the table. */
  name: string;
  offset: number;
  length: number;
  /** An MBR type such as `0x07`, or a GPT type GUID. */
  type: string;
  label: string | null;
  /** Where its entry in the table lies. */
  entry: Extent;
}

export interface Extent {
  offset: number;
  length: number;
}

/** Partitions that hold no user's files, by type. */
const SERVICE_TYPES: Record<string, string> = {
  "0xef": "EFI system partition",
  "c12a7328-f81f-11d2-ba4b-00a0c93ec93b": "EFI system partition",
  "e3c9e316-0b5c-4db8-817d-f92df00215ae": "Microsoft reserved partition",
  "5808c8aa-7e8f-42e0-85d2-e1e90434cfb3": "dynamic disk metadata",
  "21686148-6449-6e6f-744e-656564454649": "BIOS boot partition",
};

/** What a partition is called, if its type says that it only serves to start or manage the disk. */
export function serviceRole({ type }: Partition): string | undefined {
  return SERVICE_TYPES[type];
}
