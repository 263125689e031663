// Turns the matches of one kind into leads: one for each episode, however many logs recorded it.
import { sha256 } from "../../crypto/digest.ts";
import { baseName } from "../../formats/text.ts";
import { comparablePath, programOf } from "../../formats/windows_path.ts";
import type { sigmaMatch } from "../../tools/events/observed.ts";
import type { Observed } from "../../tools/observation.ts";
import type { Description, Lead } from "../rule.ts";
import { agentBehind } from "./agents.ts";

export type Match = Observed<typeof sigmaMatch>;

export interface MatchLead extends Lead {
  /** The most telling match, which the checks are about. */
  first: Match;
  matches: Match[];
}

const LEVELS = ["informational", "low", "medium", "high", "critical"];
const EPISODE_GAP = 600;
const MAX_EXHIBITS = 10;
const MAX_MEMBERS = 200;
const MAX_SHOWN = 1024;

/** A bundled rule is `high` only where the event is the act itself. */
export function isAct(match: Match): boolean {
  return LEVELS.indexOf(match.level) >= LEVELS.indexOf("high");
}

/** Seconds since 1970, or NaN, which is near to nothing. */
export function secondsOf(time: string | null | undefined): number {
  return Date.parse(time ?? "") / 1000;
}

export function areNear(a: { time?: string | null }, b: Match, seconds: number): boolean {
  return Math.abs(secondsOf(a.time) - secondsOf(b.time)) <= seconds;
}

export function commandOf({ fields }: Match): string | undefined {
  return fields.CommandLine || fields.ImagePath || fields.ServiceFileName || fields.ScriptBlockText;
}

/** The program whose start would bear a match out, in comparable form. */
export function programIn({ path, fields }: Match): string | undefined {
  const service = fields.ImagePath ?? fields.ServiceFileName;
  const program = path ?? fields.SourceImage ?? (service && programOf(service));
  return program ? comparablePath(program) : undefined;
}

export function addressIn({ fields }: Pick<Match, "fields">): string | undefined {
  return fields.IpAddress?.replace(/^::ffff:/i, "");
}

/**
 * Matches make one lead when they follow each other closely, and episodes do when they repeat one
 * act. What an agent started is kept apart, so that explaining it explains nothing else.
 */
export function leadsOf(matches: Match[], apart?: (match: Match) => unknown): MatchLead[] {
  const processes = matches.filter((match) => agentBehind(match));
  const partyOf = (match: Match): string => {
    const source = match.path ? match : processes.find((process) => isEcho(match, process));
    return [match.computer, source && agentBehind(source), apart?.(match)].join();
  };
  const episodes = [...Map.groupBy(matches, partyOf)].flatMap(([party, own]) =>
    episodesOf(own).map((episode) => ({ episode, act: `${party} ${actOf(ranked(episode)[0])}` }))
  );
  return [...Map.groupBy(episodes, ({ act }) => act)]
    .map(([act, same]) => leadOf(act, same.flatMap(({ episode }) => episode)));
}

export function leadOf(identity: string, matches: Match[]): MatchLead {
  const observations = ranked(matches).slice(0, MAX_EXHIBITS);
  return { key: sha256(identity).slice(0, 16), observations, first: observations[0], matches };
}

/** Whether PowerShell's own log is repeating the command that a process was given. */
function isEcho(match: Match, process: Match): boolean {
  const script = (match.decoded ?? commandOf(match) ?? match.fields.Data)?.trim();
  const command = process.decoded ?? commandOf(process);
  return !!script && !!command && areNear(match, process, 60) &&
    (command.includes(script) || (!!match.fields.Data && script.includes(command.slice(-200))));
}

function episodesOf(inOrder: Match[]): Match[][] {
  const episodes: Match[][] = [];
  let end = NaN;
  for (const match of inOrder) {
    if (secondsOf(match.time) - end <= EPISODE_GAP) episodes.at(-1)!.push(match);
    else episodes.push([match]);
    // Repeats do not stretch an episode, or a command run every minute would swallow all others.
    end = secondsOf(match.time);
  }
  return episodes;
}

/** The gravest first and, among those, the ones that say most about how they came about. */
function ranked(matches: Match[]): Match[] {
  const weight = (match: Match): number =>
    8 * LEVELS.indexOf(match.level) + (match.fields.ParentImage ? 4 : 0) + (match.path ? 2 : 0) +
    (match.channel === "Security" ? 1 : 0);
  return matches.toSorted((a, b) => weight(b) - weight(a));
}

function actOf(match: Match): string {
  const { user, address, path } = subjectOf(match);
  const what = match.decoded ?? commandOf(match) ?? address ?? path ?? match.time;
  return [match.rule, user, what].join("\0");
}

function subjectOf(match: Match): Record<string, string | undefined> {
  const { fields } = match;
  const subject = {
    computer: match.computer,
    path: match.path ?? fields.SourceImage,
    [match.decoded ? "decoded" : "command"]: (match.decoded ?? commandOf(match))?.slice(
      0,
      MAX_SHOWN,
    ),
    parent: fields.ParentImage,
    service: fields.ServiceFileName || fields.ImagePath ? fields.ServiceName : undefined,
    file: fields.RelativeTargetName,
    log: match.event_id === 1102 ? match.channel : match.event_id === 104 ? fields.Channel : "",
    // A burst that is counted over accounts belongs to none of them.
    user: match.values?.includes(fields.TargetUserName?.toLowerCase())
      ? undefined
      : fields.User ?? fields.TargetUserName ?? fields.SubjectUserName,
    address: addressIn(match) ?? fields.Workstation,
  };
  return Object.fromEntries(
    Object.entries(subject).filter(([, value]) => value && value !== "-"),
  ) as Record<string, string>;
}

export function describeMatches({ first, matches }: MatchLead): Description {
  const subject = subjectOf(first);
  const about = subject.service ?? subject.address ??
    (first.values ? subject.user : baseName(subject.path ?? ""));
  // An event that two rules matched is one member, under the graver rule.
  const places = Map.groupBy(matches, ({ citations }) => JSON.stringify(citations[0]));
  const distinct = Array.from(places.values(), (same) => ranked(same)[0]);
  const members = distinct.slice(0, MAX_MEMBERS).map((match) => {
    const { rule, time, channel, event_id, record, count, recovered } = match;
    return { rule, time, channel, event_id, record, count, recovered, ...subjectOf(match) };
  });
  return {
    title: about ? `${first.title} (${about})` : first.title,
    severity: first.level === "informational" ? "info" : first.level,
    techniques: [...new Set([first, ...matches].flatMap((match) => match.techniques))],
    subject,
    time: first.time,
    members: members.length > 1 ? members : undefined,
    details: {
      sigma_rule: first.rule,
      events: distinct.reduce((sum, match) => sum + match.count, 0),
      last: matches.map((match) => match.last ?? "").sort().at(-1) || null,
      recovered: first.recovered,
      decoded: first.decoded,
      values: first.values,
    },
  };
}
