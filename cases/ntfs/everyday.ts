// Names, times and ordinary work, to surround what a case is about.
import { TICKS_PER_SECOND } from "../../src/formats/time.ts";
import type { Machine } from "./machine.ts";
import type { Random } from "./random.ts";

const WORDS = (
  "account agent audio backup budget cache client config core data device driver event export " +
  "font graph host index input invoice kernel layout media model net notes office panel policy " +
  "print proxy report résumé runtime search secure service setup shell store sync system task " +
  "theme update user video view web отчёт"
).split(" ");
export const PROGRAMS = ["exe", "dll", "sys"];
export const DOCUMENTS = ["docx", "xlsx", "pdf", "txt", "jpg", "pptx", "csv", "png"];
export const DAY = 86_400;

export function word(random: Random): string {
  return random.pick(WORDS);
}

/** A path in the folder that no file has. */
export function newPath(pc: Machine, folder: string, extensions: string[]): string {
  const { random } = pc;
  const number = random.chance(0.5) ? random.between(1, 9999) : "";
  const stem = `${word(random)}${random.pick(["", "_", "-", " "])}${word(random)}${number}`;
  const path = `${folder}/${stem}.${random.pick(extensions)}`;
  return pc.exists(path) ? newPath(pc, folder, extensions) : path;
}

/** A time, with a fraction of a second, between so many days before the machine's present. */
export function daysAgo(pc: Machine, least: number, most: number): bigint {
  const seconds = BigInt(pc.random.between(least * DAY, most * DAY));
  return (pc.now / TICKS_PER_SECOND - seconds) * TICKS_PER_SECOND +
    BigInt(pc.random.between(1, 9_999_999));
}

/**
 * Someone at work in a folder, with up to `pause` seconds between actions: files are made, read,
 * edited, saved, copied, renamed and deleted.
 */
export function work(pc: Machine, folder: string, actions: number, pause = 90): void {
  const { random } = pc;
  const files: string[] = [];
  const size = (): number => random.between(1, random.pick([600, 9000]));
  const added = (): string => files[files.push(newPath(pc, folder, DOCUMENTS)) - 1];
  const taken = (): string => files.splice(random.between(0, files.length - 1), 1)[0];
  const choices = [
    () => pc.create(added(), size()),
    () => pc.copyIn(added(), size(), { modified: daysAgo(pc, 1, 900) }),
    () => pc.copy(random.pick(files), added()),
    () => pc.open(random.pick(files)),
    () => pc.write(random.pick(files), size()),
    () => pc.write(random.pick(files), size()),
    () => pc.safeSave(random.pick(files), size()),
    () => pc.rename(taken(), added()),
    () => pc.delete(taken()),
  ];
  for (let done = 0; done < actions; done++) {
    pc.wait(random.next() * pause);
    (files.length ? random.pick(choices) : choices[0])();
  }
}
