import { parse } from "tldts";

/**
 * The part of a name that its owner registered, by the Public Suffix List: `example.co.uk`. Under a
 * suffix that the list lacks, such as `.corp`, it is the last two labels.
 */
export function registeredDomain(name: string): string | null {
  return parse(name, { allowPrivateDomains: true, validateHostname: false }).domain;
}

/** Whether a name is a valid host under a suffix that the public DNS has. */
export function isPublicName(name: string): boolean {
  const { domain, isIcann } = parse(name);
  return domain !== null && isIcann === true;
}
