// The names and versions of what a run folder holds. docs/leaf-format.md describes each.

export const FINDINGS = "findings.json";
export const REPORT = "report.html";
export const THEORIES = "theories.json";
export const AUDIT = "audit.jsonl";
export const SEAL = "seal.json";
export const SIGNATURE = "seal.sig";

export const FORMATS = {
  findings: "probative-findings/1",
  theories: "probative-ranking/1",
  leaf: "probative-leaf/1",
  audit: "probative-audit/1",
  seal: "probative-seal/1",
} as const;

/** The `prev` of an audit log's first entry. */
export const NO_PREVIOUS = "0".repeat(64);

export const leafPath = (id: string): string => `leaves/${id}.json`;
export const resultPath = (sha256: string): string => `results/${sha256}.json`;
