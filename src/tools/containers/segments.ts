// How the segments of a split raw image are named. The clerk lets the agent see those that it reads.

/** How many names are tried past a missing segment. */
const MAX_GAP = 200;

/** Rotated logs and captures are numbered in two digits too, and are not cut at a sector. */
export function startsSplit({ name, size }: { name: string; size: number }): boolean {
  return /\.(00+[01]|aa)$/.test(name) || (/\.0[01]$/.test(name) && size % 512 === 0);
}

/** The names from `first` to the last segment that `exists`, with the missing ones between. */
export function splitNames(first: string, exists: (name: string) => boolean): string[] {
  const [, stem, ending] = /^(.*\.)(.*)$/s.exec(first)!;
  const nameAt = (index: number): string => stem + endingAt(ending, index);
  // Among letters, a name past a gap is more likely another file's ending, such as `.db`.
  const reach = ending === "aa" ? 3 : MAX_GAP;
  let length = 1;
  for (let index = 1; index < length + reach; index++) {
    if (exists(nameAt(index))) length = index + 1;
  }
  return Array.from({ length }, (_, index) => nameAt(index));
}

function endingAt(first: string, index: number): string {
  if (first !== "aa") return String(Number(first) + index).padStart(first.length, "0");
  return String.fromCharCode(97 + Math.floor(index / 26), 97 + index % 26);
}
