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
