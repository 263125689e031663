import type { Commentary } from "../clerk/models/model.ts";
import { atMost, harmless, styled } from "./terminal_text.ts";

const MAX_LINES = 8;
const MAX_LINE_LENGTH = 500;

/** A model's prose, with every line marked, so that none can pass for a finding or a summary. */
export function describeCommentary(commentary: Commentary[]): string {
  const quoted = commentary.flatMap(({ role, text }) => {
    const lines = text.split("\n").filter((line) => line.trim())
      .map((line) => line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line);
    return atMost(MAX_LINES, lines).map((line) => `  ${role} > ${harmless(line)}`);
  });
  const title = styled(
    "bold",
    "The model's commentary, which is not a finding and was not checked",
  );
  return quoted.length > 0 ? [title, ...quoted].join("\n") : "";
}
