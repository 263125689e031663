const EMPTY = /^(|-|n\/?a|null|none)$/i;
const TRUE = /^(true|yes|y|1|wahr|vrai|verdadero|vero|waar|verdadeiro)$/i;
const FALSE = /^(false|no|n|0|falsch|faux|falso|onwaar)$/i;
const PLAIN = /^(-?\d+|0x[\da-f]+)$/i;
const GROUPED = /^(-?[1-9]\d{0,2}(?:([,.'’\s])\d{2,3})*?[,.'’\s]\d{3})(?:[.,]0{1,2})?$/;
const DECIMAL = /^([+-]?\d+)(?:[.,](\d+))?(?:e\+?(\d\d?))?$/i;
/** No integer is spelled at such length, and `BigInt` slows with the square of its digits. */
const MAX_LENGTH = 100;

/** Whether a cell that is not text says that it has no value. */
export function isEmpty(text: string): boolean {
  return text.length < 5 && EMPTY.test(text);
}

export function readBoolean(text: string): boolean | undefined {
  return TRUE.test(text) ? true : FALSE.test(text) ? false : undefined;
}

/** An integer, or `"rounded"` where a spreadsheet has kept only its first digits: 1.23E+15. */
export function readInteger(text: string): bigint | "rounded" | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  if (PLAIN.test(text)) return BigInt(text);
  const grouped = GROUPED.exec(text);
  if (grouped) return BigInt(grouped[1].replace(/[^-\d]/g, ""));
  const [, whole, fraction = "", exponent = "0"] = DECIMAL.exec(text) ?? [];
  if (whole === undefined || /[^0]/.test(fraction.slice(+exponent))) return undefined;
  return fraction.length < +exponent ? "rounded" : BigInt(whole + fraction.slice(0, +exponent));
}
