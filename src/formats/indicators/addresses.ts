import ipaddr from "ipaddr.js";

/** `special` is an address that names no one other machine: loopback, multicast, broadcast. */
export type Reach = "public" | "private" | "special";

const PRIVATE = ["private", "uniqueLocal", "linkLocal", "carrierGradeNat", "deprecatedSiteLocal"];
const SPECIAL = ["unspecified", "broadcast", "multicast", "loopback"];

/**
 * The one spelling of an IP address, or nothing for other text. Sysmon writes IPv6 in full, and a
 * dual-stack socket writes IPv4 as `::ffff:a.b.c.d`.
 */
export function canonicalAddress(text: string): string | undefined {
  if (ipaddr.IPv4.isValidFourPartDecimal(text)) return text;
  if (!ipaddr.IPv6.isValid(text)) return undefined;
  const address = ipaddr.process(text.replace(/%.*/, ""));
  return address instanceof ipaddr.IPv6 ? address.toRFC5952String() : address.toString();
}

export function reachOf(address: string): Reach {
  const range = ipaddr.isValid(address) ? ipaddr.process(address).range() : "unspecified";
  if (SPECIAL.includes(range)) return "special";
  return PRIVATE.includes(range) ? "private" : "public";
}
