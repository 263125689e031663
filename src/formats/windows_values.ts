/** A volume serial number or a prefetch hash, as Windows prints it. */
export function hex32(value: number): string {
  return value.toString(16).toUpperCase().padStart(8, "0");
}
