import { parse } from "csv-parse/sync";
import { conclusion, draft, HOW, KEY, openSampleRun } from "../custody/forge.ts";

/** Text that would act, in one format or another, if it were not kept as text. */
export const HOSTILE = [
  `<img src=x onerror="document.title='run'"><script>document.title='run'</script>`,
  "![x](http://127.0.0.1:9/a.png) [link](javascript:a) `tick` | cell **bold**",
  "first\n\n# Heading\n```\n- item",
  `=HYPERLINK("http://127.0.0.1:9/";"a"),@b`,
  "a\u202etxt.exe\x1b[2J",
];

/** A confirmed finding with `text` wherever evidence can put it. */
export function findingAbout(text, more = {}) {
  const one = draft(`r:C:${text}`);
  const time = "2024-03-12T09:36:27.0000000Z";
  const changes = [{
    field: "created",
    from: time,
    to: "2019-12-07T09:08:00.0000000Z",
    at: time,
    lsn: "7",
  }];
  Object.assign(
    one.finding,
    { title: text, time, changes, subject: { path: text, name: text } },
    more,
  );
  one.finding.checks[0].reason = text;
  one.observations[0].citations[0].source = text;
  return one;
}

/** Seals these findings as a run in a temp folder, and gives the options that trust it. */
export async function sealed(temp, drafts, more = {}) {
  const folder = temp.join("run");
  await openSampleRun(folder).seal({ ...conclusion(drafts), ...more }, HOW);
  Deno.writeTextFileSync(temp.join("k.pub"), KEY.publicKey);
  return { folder, trust: { publicKey: temp.join("k.pub") } };
}

export const readCsv = (path) => parse(Deno.readTextFileSync(path), { columns: true, bom: true });

export const readLines = (path) => Deno.readTextFileSync(path).trimEnd().split("\n");

export function output(program, ...args) {
  const { success, stdout, stderr } = new Deno.Command(program, { args }).outputSync();
  const text = new TextDecoder().decode(stdout);
  if (!success) throw new Error(text + new TextDecoder().decode(stderr));
  return text;
}
