/**
 * The line that starts a message in an mbox, with the first field after it. Not every writer escapes
 * a line of text that begins with "From ", so a time, or Thunderbird's bare form, must follow.
 */
export const SEPARATOR =
  /From (?:[^\n]{0,300}\d:\d\d[^\n]{0,100}|-? ?\r?)\n(?=>?From |[!-9;-~]{1,100}:)/y;

const FIELDS = /^(?:[!-9;-~]+[ \t]*:[^\n]*(?:\n[ \t][^\n]*)*(?:\n|$))+/;

export function isMbox(start: string): boolean {
  SEPARATOR.lastIndex = 0;
  return SEPARATOR.test(start);
}

/** Servers' stamps can fill the whole start of a message, before any sender is named. */
export function isMessage(start: string): boolean {
  const header = FIELDS.exec(start)?.[0] ?? "";
  return /^received:\s*(from|by) /im.test(header) ||
    (/^from\s*:/im.test(header) && /^(to|subject|date|message-id)\s*:/im.test(header));
}

/** The start of a file, a character a byte, past a byte order mark and empty lines. */
export function leadOf(start: string): number {
  return /^(\xef\xbb\xbf)?[\r\n]*/.exec(start)![0].length;
}
