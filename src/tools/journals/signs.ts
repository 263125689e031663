// What can be seen of a time that was set, and which innocent mechanisms leave the same signs.
// The survey uses this to bound what it lists, and the rule to settle its checks.

export const FIELDS = ["created", "modified", "changed", "accessed"] as const;
type TimeField = typeof FIELDS[number];

/** Seconds. Programs that set a time after closing a file do so within these. */
const AT_ONCE = 0.2;
const AT_MOST_SLOWED = 1;
const PROMPT = 5;
/** Seconds for which NTFS remembers the creation time that went with a name. */
export const TUNNEL = 15;
/** Files within a minute that are related, that make an installation, and that make a restore. */
export const FEW = 3;
export const COHORT = 5;
export const BULK = 10;

export interface Signs {
  /** Where it shows: in a logged update, in a replay that differs from the disk, in `$J`, in `$MFT`. */
  basis: "update" | "replay" | "journal" | "record";
  set: TimeField[];
  /**
   * What else the open that set them did: made the file, replaced its content, wrote in place, or
   * none of those. In an `unflagged` one the journal saw no program set anything.
   */
  open: "creating" | "replacing" | "writing" | "bare" | "unflagged" | null;
  /** Whether USN records show that open. Without them it is judged from the log's timing. */
  journaled: boolean;
  /** False when an earlier open may have set the time instead. */
  sole: boolean;
  /** Seconds since the file was last made or written, if that was seen. */
  idle: number | null;
  /** That last write made the file, or replaced all that it held. */
  fresh: boolean;
  /** Of the first time that was set. */
  whole_second: boolean;
  future: boolean;
  /** Created moved by whole hours, to the tick. */
  shifted: boolean;
  /** Created equals modified. */
  one_value: boolean;
  /** The new times are what the clock then read. */
  on_clock: boolean;
  /** Each time was only cut to a whole second, or to an even one. */
  rounded: boolean;
  /** Modified went back to a value that this file had before it was written to. */
  restored: boolean;
  /** The entry of an older file of another size with the same creation time, to the tick. */
  twin: number | null;
  /** It took another file's name and that file's creation time; null when that is not known. */
  namesake: boolean | null;
  /** It has a cloud reparse tag, or the change was marked as a sync client's. */
  cloud: boolean;
  folder: boolean;
  /** For a folder: a copy made or filled it, and was still going on. */
  filled: boolean;
  /** Related files that arrived with a set creation time within a minute, itself included. */
  cohort: number;
  /** Of those, the ones whose creation time is on the same day as its own. */
  kin: number;
  /** Files that had the same time set in later opens within a minute, itself included. */
  bulk: number;
  /** Half of those or more got this very creation time. */
  uniform: boolean;
  /** The record's last update is not the log's last update for it. */
  out_of_step: boolean;
  /** Every difference is a time later than the log's end. */
  written_later: boolean;
}

export function setsCreated({ set }: Signs): boolean {
  return set[0] === "created";
}

export function onArrival({ open }: Signs): boolean {
  return open === "creating" || open === "replacing";
}

export function isPrompt({ fresh, idle }: Signs, within: number = PROMPT): boolean {
  return fresh && idle !== null && idle <= within;
}

/** A creation time that an ordinary source file would not have. */
export function isOdd(signs: Signs): boolean {
  const { whole_second, future, shifted, twin } = signs;
  return setsCreated(signs) && (whole_second || future || shifted || twin !== null);
}

/** Whether each innocent mechanism was seen for this file; null when that cannot be told. */
export const CAUSES = {
  "live-collection": (s) => s.out_of_step,
  "other-driver": (s) => s.written_later,
  "access-time": (s) => s.set[0] === "accessed",
  "clock-step": (s) => s.on_clock && !setsCreated(s) && s.open !== "creating",
  "set-to-present": (s) => s.on_clock && setsCreated(s),
  "rounding": (s) => s.rounded,
  "cloud-sync": (s) => s.cloud && (!setsCreated(s) || null),
  "copy"(s) {
    if (s.basis === "replay") return false;
    if (s.restored && s.cohort < COHORT) return onArrival(s) || isPrompt(s) ? null : false;
    if (onArrival(s)) return !isOdd(s) || null;
    // Either of two opens may have set it, and related files came with ordinary times too.
    if (s.basis === "journal" && !s.sole && !isOdd(s) && !s.one_value && s.cohort >= FEW) {
      return true;
    }
    // Archivers, downloaders and scripts close the file first, and then set modified.
    if (!setsCreated(s) && isPrompt(s, 2 * PROMPT)) return true;
    return s.open === "bare" && s.journaled && s.sole && !isPrompt(s) ? false : null;
  },
  "safe-save": (s) => (!s.set.includes("modified") || onArrival(s) || isPrompt(s)) && s.namesake,
  "installer"(s) {
    if (s.basis === "replay" || !setsCreated(s)) return false;
    if (onArrival(s) || s.open === null || isPrompt(s, AT_ONCE)) return s.cohort >= COHORT;
    // A date that it shares with its cohort came with it, unless they too were opened again.
    if (!s.sole && s.kin >= COHORT && s.bulk < COHORT) return true;
    return s.cohort >= COHORT && (isPrompt(s) || !s.sole) && null;
  },
  "folder-copy": (s) => s.folder && s.basis !== "replay" && (s.filled || null),
  "restore": (s) => s.bulk >= BULK && null,
} satisfies Record<string, (signs: Signs) => boolean | null>;
export type Cause = keyof typeof CAUSES;

const IN_ORDER = Object.entries(CAUSES) as [Cause, (signs: Signs) => boolean | null][];

export function causeOf(signs: Signs): Cause | undefined {
  return IN_ORDER.find(([, fits]) => fits(signs))?.[0];
}

/** Whether a source records a rewrite of an existing file's times, and not only a sign of one. */
export function isRewrite(s: Signs): boolean {
  if (s.basis === "replay") return true;
  if (s.basis === "record" || s.open === "unflagged" || onArrival(s)) return false;
  const many = s.bulk >= BULK;
  if (!setsCreated(s)) {
    const alone = s.open === "bare" && !isPrompt(s, 2 * PROMPT) && !s.folder && !many;
    return s.basis === "update" && s.journaled && alone;
  }
  if (s.cohort >= COHORT && (isPrompt(s, AT_MOST_SLOWED) || !s.sole)) return false;
  if (s.cohort >= FEW && isPrompt(s, AT_ONCE)) return false;
  if (isOdd(s)) return true;
  // Copy tools set ordinary times at once, and on folders. A restore gives each new file its own.
  const likeARestore = many && s.fresh && !s.uniform;
  return s.sole && !(isPrompt(s, AT_ONCE) || (s.folder && s.fresh) || likeARestore);
}
