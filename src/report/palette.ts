// The colours that the page and the PDF share.
import type { Verdict } from "../guard/finding.ts";

export const PALETTE = {
  ink: "#1b222c",
  faint: "#566170",
  accent: "#1f3a5f",
  rule: "#d5dae1",
  wash: "#f2f4f7",
  warning: "#b45309",
  warningWash: "#fff6e5",
};

export const VERDICT_COLOURS: Record<Verdict, string> = {
  confirmed: "#b42318",
  provisional: "#b45309",
  anomaly: "#175cd3",
  explained: "#1a7f4b",
  clean: "#1a7f4b",
};
