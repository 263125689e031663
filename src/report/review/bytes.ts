// The bytes that a finding cites, among their neighbours where the evidence is at hand.
import { Buffer } from "node:buffer";
import type { AgentLink } from "../../clerk/agent_link.ts";
import { locateEvidence } from "../../clerk/evidence.ts";
import { openSession, type ReadingOptions, type Session } from "../../clerk/session.ts";
import { causeOf } from "../../custody/files.ts";
import type { Leaf } from "../../custody/schemas.ts";
import { parseTime } from "../../formats/time.ts";
import type { Change, Quotation } from "../../guard/finding.ts";
import { count } from "../terminal_text.ts";

type Quote = AgentLink["quote"];
type Cited = Extract<Quotation, { bytes: string }>;

interface Surroundings {
  before: string;
  after: string;
  note: string;
  /** The evidence does not bear the leaf out. */
  alarm?: true;
}

const ROW = 16;
const AROUND = 2 * ROW;

/** Reads evidence only through sandboxed agents, each started when it is first needed. */
export function evidenceReader(
  { keyFile, passwordFile }: ReadingOptions,
): { of(path: string): Quote; close(): Promise<void> } {
  const sessions = new Map<string, Promise<Session>>();
  let seq = 0;
  const start = async (path: string): Promise<Session> => {
    const brief = { keyFile, passwordFile, evidence: locateEvidence(path) };
    return await openSession({ ...brief, key: "demo", driver: "policy" }, { record: () => ++seq });
  };
  const end = async (path: string): Promise<void> => {
    const session = sessions.get(path);
    sessions.delete(path);
    await session?.then(({ close }) => close(), () => {});
  };
  return {
    of: (path) => async (citations) => {
      try {
        return await (await sessions.getOrInsertComputed(path, start)).agent.quote(citations);
      } catch (error) {
        // The next request tries again: the evidence may have been plugged in by then.
        await end(path);
        throw error;
      }
    },
    close: async () => void await Promise.all([...sessions.keys()].map(end)),
  };
}

/** `at` counts the citations of all the leaf's observations. */
export async function bytesView(leaf: Leaf, at: number, quote?: Quote): Promise<object> {
  const citation = leaf.observations.flatMap(({ citations }) => citations)[at];
  if (!citation) throw new Error(`${leaf.finding.id} has no such citation.`);
  if ("row" in citation) {
    const note = "A library or a program read this source, so a row is cited and no bytes.";
    return { caption: `${citation.source}, row ${citation.row}`, note };
  }
  const { source, offset, length, bytes } = citation;
  const cut = bytes.length / 2 < length ? `, of which the first ${bytes.length / 2} are kept` : "";
  return {
    caption: `${source}: ${count(length, "byte")} at offset ${offset}${cut}`,
    offset,
    bytes,
    times: timesIn(citation, leaf.finding.changes ?? []),
    ...quote ? await surroundings(citation, quote) : alone("Reading the evidence…"),
  };
}

async function surroundings(citation: Cited, quote: Quote): Promise<Surroundings> {
  const { source, offset, length, bytes } = citation;
  const start = Math.max(0, offset - offset % ROW - AROUND);
  const end = offset + bytes.length / 2;
  // A read that passes the end of the source gives nothing, so what follows is read bytewise.
  const following = Array.from(
    { length: end < offset + length ? 0 : AROUND + (ROW - end % ROW) % ROW },
    (_, at) => ({ source, offset: end + at, length: 1 }),
  );
  const preceding = { source, offset: start, length: offset - start };
  try {
    const [same, before, ...after] = await quote([
      { source, offset, length },
      preceding,
      ...following,
    ]);
    if (same === null) return alone(`${source} cannot be read from the evidence.`);
    if (same !== bytes) {
      return { ...alone("The evidence now holds other bytes here."), alarm: true };
    }
    const note = "Read again from the evidence, and the same as in the signed leaf.";
    return { before: before ?? "", after: after.join(""), note };
  } catch (error) {
    return alone(causeOf(error));
  }
}

function alone(why: string): Surroundings {
  return { before: "", after: "", note: `From the signed leaf. ${why}` };
}

/** Where the bytes hold, as a FILETIME, a time that the finding says was replaced or was set. */
function timesIn({ offset, bytes }: Cited, changes: Change[]): object[] {
  const held = Buffer.from(bytes, "hex");
  return (["from", "to"] as const).flatMap((side) =>
    [...new Set(changes.flatMap((change) => change[side] ?? []))].flatMap((time) => {
      const filetime = Buffer.alloc(8);
      filetime.writeBigUInt64LE(BigInt.asUintN(64, parseTime(time)));
      const found = [];
      // Zeros are everywhere, and would mark what is no time at all.
      for (let at = -1; filetime.some(Boolean) && (at = held.indexOf(filetime, at + 1)) >= 0;) {
        found.push({ offset: offset + at, side, time });
      }
      return found;
    })
  );
}
