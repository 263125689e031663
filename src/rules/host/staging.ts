import { baseName } from "../../formats/text.ts";
import { areWithin, precedes } from "../../formats/time.ts";
import { byPath } from "../../formats/windows_path.ts";
import { isDropped, isUnpacked } from "../../tools/host/places.ts";
import { file } from "../../tools/host_observations.ts";
import { listBirths } from "../../tools/journals/tools.ts";
import { detailedPresence, usbDevice } from "../../tools/windows/observations.ts";
import { listUsbDevices } from "../../tools/windows/tools.ts";
import type { Facts } from "../facts.ts";
import { defineRule, holds, type Lead, refuted, type Rule, untestable } from "../rule.ts";
import { type File, isPlausible, type Note, surveyTraces } from "./trace.ts";
import { birthOf } from "./verifier.ts";

type Sighting = Note | File;

/** Two sightings of one document: a copy keeps the name, the size and the modified time. */
interface Copy {
  from: Sighting;
  to: Sighting;
}

interface Staged extends Lead {
  /** Oldest first. */
  copies: Copy[];
  destination: string;
}

const DOCUMENT = /\.(docx?|xls[xmb]?|pptx?|pdf|rtf|od[tsp]|csv|txt|dwg|pst|kdbx|sql|zip|7z|rar)$/;
const SYNCED = /^\\users\\[^\\]+\\(dropbox|google drive|mega|megasync)\\/;
/** Fewer are an errand. */
const SEVERAL = 3;
const MAX_EXHIBITS = 10;

const mediumOf = (row: Sighting): Note["medium"] => file.is(row) ? "fixed" : row.medium;

/** Where the sighting is, if things leave from there. */
function exitOf(row: Sighting): string | undefined {
  const path = byPath(row);
  if (!file.is(row)) {
    return row.medium === "removable"
      ? `removable volume ${row.volume_serial ?? row.path.slice(0, 2)}`
      : undefined;
  }
  const isExit = SYNCED.test(path) || (isDropped(path) && !isUnpacked(path)) ||
    /^\\(windows\\)?te?mp\\/.test(path);
  return isExit ? row.path.slice(0, row.path.lastIndexOf("\\")) : undefined;
}

function isCopy({ from, to }: Copy): boolean {
  const isMoved = mediumOf(from) !== mediumOf(to) && mediumOf(from) !== "unknown";
  // FAT keeps modified times to two seconds.
  return isMoved && from.size === to.size && areWithin(2, from.times.modified, to.times.modified) &&
    isPlausible(to.times.created) && precedes(to.times.modified, to.times.created, 2) &&
    precedes(from.times.created, to.times.created, 2);
}

function raise(facts: Facts): Staged[] {
  const documents = [...facts.of(detailedPresence), ...facts.of(file)].filter((row) =>
    DOCUMENT.test(byPath(row))
  );
  const copies = Map.groupBy(documents, (row) => baseName(byPath(row))).values().flatMap((same) =>
    [...new Map(same.filter(exitOf).map((to) => [`${exitOf(to)} ${byPath(to)}`, to])).values()]
      .flatMap((to) => {
        const from = same.find((from) => isCopy({ from, to }));
        return from ? { from, to } : [];
      })
  ).toArray().sort((a, b) => a.to.times.created!.localeCompare(b.to.times.created!));
  return [...Map.groupBy(copies, ({ to }) => exitOf(to)!)].map(([destination, copies]) => ({
    key: destination,
    destination,
    copies,
    observations: copies.slice(0, MAX_EXHIBITS).flatMap(({ from, to }) => [to, from]),
  }));
}

/** Documents that were opened in one place turn up where things leave the machine from. */
export const staging: Rule = defineRule<Staged>({
  id: "staging",
  kind: "staging",
  techniques: ["T1074.001"],
  analyst: "disk",
  scope: "host",
  survey: (host) => host.has("lnk", "jumplist") ? surveyTraces(host) : [],
  raise,
  checks: [{
    id: "gathered",
    role: "premise",
    question: "Were several documents gathered there within an hour?",
    settle({ copies }) {
      const last = copies.find(({ to }, index) =>
        areWithin(3600, copies[index - SEVERAL + 1]?.to.times.created, to.times.created)
      );
      return last
        ? holds(`${SEVERAL} had arrived in the hour to ${last.to.times.created}.`, last.to)
        : untestable("They came one or two at a time, as in ordinary work.", copies[0].to);
    },
  }, {
    id: "brought-in",
    role: "explain",
    question:
      "Did the documents come the other way, the supposed originals being the later copies?",
    ask: (leads, scope) => {
      const names = leads.flatMap(({ copies }) => copies.filter(({ from }) => file.is(from)))
        .map(({ from }) => baseName(from.path));
      return names.length > 0 && scope.has("usn", "logfile")
        ? [listBirths.call({ host: scope.host, names })]
        : [];
    },
    settle({ copies }, facts) {
      // Backup and sync programs keep the created time too, so the journal's takes its place.
      const arrived = ({ from }: Copy): string | null | undefined =>
        file.is(from)
          ? birthOf(from, facts)?.time ?? from.name_times?.created ?? from.times.created
          : from.times.created;
      const outward = copies.find((copy) => precedes(arrived(copy), copy.to.times.created));
      return outward
        ? refuted(`${outward.from.path} was there first, from ${arrived(outward)}.`, outward.from)
        : holds(`${copies[0].from.path} arrived only at ${arrived(copies[0])}.`, copies[0].from);
    },
  }, {
    id: "copied",
    role: "establish",
    question: "Do they have the names, sizes and modified times of older files elsewhere?",
    settle: ({ copies: [{ from, to }], observations }) =>
      holds(
        `${to.path} matches ${from.path}, and was created later, at ${to.times.created}.`,
        ...observations,
      ),
  }, {
    id: "drive-attached",
    role: "corroborate",
    question: "Does the SYSTEM hive have a USB drive attached at that letter at the time?",
    applies: ({ copies: [{ to }] }) => !file.is(to),
    ask: (_leads, { host }) => [listUsbDevices.call({ host })],
    settle({ copies }, facts) {
      const drive = facts.of(usbDevice).find(({ drive, time, last_removed }) =>
        copies.some(({ to: { path, times } }) =>
          drive === path.slice(0, 2).toUpperCase() && precedes(time, times.created) &&
          !(precedes(time, last_removed) && precedes(last_removed, times.created))
        )
      );
      return drive
        ? holds(`${drive.device} (${drive.serial}) was ${drive.drive} from ${drive.time}.`, drive)
        : untestable("It keeps only each drive's last connection, and none covers the time.");
    },
  }],
  describe({ copies, destination }) {
    const isRemovable = !file.is(copies[0].to);
    return {
      title: `${
        copies.length === 1 ? "A document was" : `${copies.length} documents were`
      } copied to ${destination}`,
      severity: "medium",
      techniques: [isRemovable ? "T1052.001" : "T1074.001"],
      subject: { path: copies[0].to.path, destination },
      time: copies[0].to.times.created!,
      members: copies.map(({ from, to }) => ({
        path: to.path,
        from: from.path,
        size: to.size,
        time: to.times.created,
      })),
    };
  },
});
