import assert from "node:assert/strict";
import { writeLink } from "../../cases/windows/lnk.ts";
import { bytesOf, struct, u16, wide } from "../../cases/windows/fields.ts";
import { Struct } from "../../src/formats/bytes.ts";
import { Damage } from "../../src/formats/damage.ts";
import { parseAutomatic } from "../../src/formats/jumplist/automatic.ts";
import { parseCompound } from "../../src/formats/compound.ts";
import { parseCustom } from "../../src/formats/jumplist/custom.ts";
import { idListPath } from "../../src/formats/lnk/id_list.ts";
import { parseLink } from "../../src/formats/lnk/lnk.ts";
import { callTool } from "../support/agent.ts";
import { testWith } from "../support/needs.ts";
import { artifactBytes, factsUnder, folderOf, libyalTime, list, peer } from "./support.ts";

const RECENT = "Users/ann/AppData/Roaming/Microsoft/Windows/Recent";
const TIME = "2024-03-01T10:00:00.0000000Z";
const LINKS = {
  [`${RECENT}/a.lnk`]: writeLink({
    path: "E:\\план.docx",
    removable: true,
    modified: TIME,
    size: 7,
  }),
  [`${RECENT}/b.lnk`]: writeLink({ path: "\\\\fs\\hr\\pay.xlsx" }),
  "Users/ann/Desktop/c.lnk": writeLink({ path: "C:\\Apps\\app.exe", modified: TIME }),
  "Users/ann/Downloads/d.lnk": writeLink({ path: "C:\\Windows\\cmd.exe", arguments: "/c dir" }),
};

testWith(["corpus"], "links match what lnkinfo reads", () => {
  for (const [path, facts] of factsUnder("lnk/")) {
    const damage = new Damage();
    const link = parseLink(new Struct(artifactBytes(path), "link"), damage);
    const ours = {
      "Relative path": link.relativePath,
      "Environment variables location": link.environmentPath,
      "File size": `${link.size} bytes`,
      "Network path": link.networkPath,
      "Local path": link.localPath,
      "Machine identifier": link.machine,
    };
    const { "Modification time": modified, ...rest } = facts;
    for (const fact in rest) assert.equal(ours[fact], rest[fact], path);
    assert.equal(link.times.modified, libyalTime(modified));
    assert.deepEqual(damage.problems, [], path);
  }
});

testWith(["corpus"], "jump lists match what libolecf and lnkinfo read", () => {
  for (const [path, facts] of factsUnder("jumplist/")) {
    const [bytes, damage] = [artifactBytes(path), new Damage()];
    const entries = path.includes("custom")
      ? parseCustom(bytes, damage).map((link, i) => ({ link, stream: String(i + 1) }))
      : parseAutomatic(parseCompound(bytes, damage).streams, damage);
    assert.equal(entries.length, +(facts["LNK streams"] ?? facts["embedded LNKs"]), path);
    const listed = facts["DestList version, entries"]?.split(", ")[1] ?? 0;
    assert.equal(entries.filter((entry) => entry.destination && entry.link).length, +listed, path);
    const target = facts["stream 1 target"] ?? facts["first target"];
    const first = entries.find(({ stream }) => stream === "1")?.link;
    if (target) assert.equal(first.localPath ?? first.networkPath, target, path);
    assert.deepEqual(damage.problems, [], path);
  }
});

testWith(["corpus"], "bytes after a custom list's last footer do not make it cut short", () => {
  const [path] = factsUnder("jumplist/").find(([path]) => path.includes("custom"));
  const whole = artifactBytes(path);
  const problemsOf = (bytes) => {
    const damage = new Damage();
    parseCustom(bytes, damage);
    return damage.problems;
  };
  assert.deepEqual(problemsOf(Uint8Array.from([...whole, 1, 2, 3, 4, 5])), []);
  assert.match(problemsOf(whole.subarray(0, -4))[0], /cut short/);
});

testWith(["corpus"], "a sector chain that loops ends, as damage", () => {
  const bytes = artifactBytes("jumplist/win10/f01b4d95cf55d32a.automaticDestinations-ms");
  const view = new DataView(bytes.buffer);
  const sector = (field) => (view.getUint32(field, true) + 1) * 512;
  const start = view.getUint32(sector(48) + 116, true);
  view.setUint32(sector(76) + 4 * start, start, true);
  const damage = new Damage();
  parseCompound(bytes, damage);
  assert.match(damage.problems[0], /a stream is cut short/);
});

Deno.test("only a link that opening a file leaves behind counts as access", async () => {
  using temp = folderOf(LINKS);
  const opened = await list(temp.path, "list_file_access");
  assert.deepEqual(opened.map(({ path, medium, user }) => [path, medium, user]), [
    ["E:\\план.docx", "removable", "ann"],
    ["\\\\fs\\hr\\pay.xlsx", "network", "ann"],
  ]);
  assert.equal((await list(temp.path, "list_shortcuts"))[3].arguments, "/c dir");
});

testWith(["lnkinfo"], "lnkinfo reads the links that scenarios write", () => {
  using temp = folderOf(LINKS);
  const said = Object.keys(LINKS).map((name) => peer(temp, "lnkinfo", name)).join("");
  for (
    const part of [
      /Removable/,
      /Mar 01, 2024 10:00/,
      /\\\\fs\\hr\\pay\.xlsx/,
      /\/c dir/,
      /C:\\Apps\\app\.exe/,
    ]
  ) {
    assert.match(said, part);
  }
});

Deno.test("a wiped link fails aloud, and a file that only bears a link's name does not", async () => {
  const blank = new Uint8Array(100);
  using temp = folderOf({ "a.lnk": blank, "._a.lnk": blank, "$Recycle.Bin/$I0ABCDE.lnk": blank });
  const { gaps } = await callTool(temp.path, "list_shortcuts");
  assert.deepEqual(gaps.map(({ source, status }) => [source, status]), [["a.lnk", "failed"]]);
});

Deno.test("a long name whose offset is wrong gives way to the item's own name", () => {
  const item = (...fields) => bytesOf(u16(2 + bytesOf(...fields).length), ...fields);
  const file = (name, long, offset) =>
    item(
      struct(12, { 0: "2" }),
      `${name}\0`,
      struct(22, { 4: 0xbeef0004, 16: u16(offset) }),
      wide(`${long}\0`),
    );
  const items = [
    file("Tools", "Tools", 42),
    file("MYGAME~1", "My games", 22),
    file("long-name.exe", "long-name.exe", 42),
  ];
  const list = new Struct(bytesOf(item("/E:\\\0"), ...items, u16(0)), "list");
  assert.equal(idListPath(list), "E:\\Tools\\My games\\long-name.exe");
});
