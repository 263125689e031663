import { z } from "zod";

export const IndicatorKind = z.enum([
  "address",
  "domain",
  "url",
  "email",
  "md5",
  "sha1",
  "sha256",
  "path",
]);
export type IndicatorKind = z.infer<typeof IndicatorKind>;

/** By the number of hex digits. */
export const HASH_KINDS: Record<number, IndicatorKind> = { 32: "md5", 40: "sha1", 64: "sha256" };
