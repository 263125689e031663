// Which episodes a survey tells one by one, which together, and which it only counts.
import { DAY, elapsed, MINUTE } from "./setting.ts";
import { BULK, isRewrite } from "./signs.ts";
import type { Episode } from "./survey.ts";

/** How many of each sort stand alone. What a journal shows beyond that is listed in groups. */
const ALONE = { rewritten: 500, odd: 50 };
const GROUP = 200;
/** What only `$MFT` shows, and what is explained, is counted beyond these. */
const [STATIC, EXAMPLES] = [10, 100];

/** Episodes that make one observation, and how many more of their sort are only counted. */
interface Item {
  episodes: Episode[];
  unlisted: number;
}

export function sortOf({ cause, settings: [first] }: Episode): string {
  return cause ?? (isRewrite(first) ? "rewritten" : first.basis === "record" ? "static" : "odd");
}

/** `count` may be more than there are episodes. With `all`, each stands alone. */
export function itemsOf(sort: string, episodes: Episode[], count: number, all: boolean): Item[] {
  if (!all && (sort === "rewritten" || sort === "odd")) {
    const batches = sort === "odd" ? batchesOf(episodes) : episodes.map((episode) => [episode]);
    return [...batches.slice(0, ALONE[sort]), batches.slice(ALONE[sort]).flat()]
      .flatMap(inGroups).map((episodes) => ({ episodes, unlisted: 0 }));
  }
  const listed = all ? episodes : episodes.slice(0, sort === "static" ? STATIC : EXAMPLES);
  return listed.map((episode, i) => ({
    episodes: [episode],
    unlisted: i === 0 ? count - listed.length : 0,
  }));
}

/** Related files that were treated alike one after another, as from one archive. Order is kept. */
function batchesOf(episodes: Episode[]): Episode[][] {
  const timeOf = ({ settings }: Episode): bigint => settings[0].at;
  const latest = new Map<string, Episode>();
  const starts = new Map<Episode, Episode>();
  for (const episode of episodes.toSorted((a, b) => elapsed(timeOf(b), timeOf(a)))) {
    const previous = latest.get(likeness(episode));
    const follows = previous && elapsed(timeOf(previous), timeOf(episode)) <= MINUTE;
    starts.set(episode, follows ? starts.get(previous)! : episode);
    latest.set(likeness(episode), episode);
  }
  return [...Map.groupBy(episodes, (episode) => starts.get(episode)).values()];
}

function likeness({ settings: [s] }: Episode): string {
  const day = Math.floor(elapsed(0n, s.after[0]) / DAY);
  const tie = s.bulk >= BULK ? "one pass" : s.kin > 1 ? `day ${day}` : `folder ${s.parent}`;
  return [tie, s.set[0], s.open, s.whole_second, s.future, s.twin, s.restored].join();
}

function inGroups(episodes: Episode[]): Episode[][] {
  return Array.from(
    { length: Math.ceil(episodes.length / GROUP) },
    (_, i) => episodes.slice(i * GROUP, (i + 1) * GROUP),
  );
}
