// https://www.iana.org/assignments/dns-parameters
const RECORDS: Record<number, string> = {
  1: "A",
  2: "NS",
  5: "CNAME",
  6: "SOA",
  10: "NULL",
  12: "PTR",
  15: "MX",
  16: "TXT",
  28: "AAAA",
  33: "SRV",
  43: "DS",
  48: "DNSKEY",
  64: "SVCB",
  65: "HTTPS",
  252: "AXFR",
  255: "ANY",
};
const RESPONSES = ["NOERROR", "FORMERR", "SERVFAIL", "NXDOMAIN", "NOTIMP", "REFUSED"];

export function recordName(type: number): string {
  return RECORDS[type] ?? `TYPE${type}`;
}

export function responseName(code: number): string {
  return RESPONSES[code] ?? `RCODE${code}`;
}
