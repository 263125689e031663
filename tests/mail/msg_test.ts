import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { writeMessage } from "../../cases/mail/message.ts";
import { writeMsg } from "../../cases/mail/msg.ts";
import { filetime } from "../../cases/windows/fields.ts";
import { sha256 } from "../../src/crypto/digest.ts";
import { EvidenceError } from "../../src/evidence/byte_source.ts";
import { Damage } from "../../src/formats/damage.ts";
import { parseMsg } from "../../src/formats/mail/msg.ts";
import { areColleagues } from "../../src/rules/exfiltration/addresses.ts";
import { callTool } from "../support/agent.ts";
import { folderOf } from "../windows/support.ts";

const TIME = "2024-03-12T08:00:00.0000000Z";
const attached = (name, content) => ({ "3707001F": name, "37010102": Buffer.from(content) });
const NOTE = {
  tags: { "0037001F": "План", "5D01001F": "Ann@x.example", "00390040": filetime(TIME) },
  recipients: [{ "3003001F": "/o=x/cn=bo", "39FE001F": "bo@x.example" }],
  attachments: [
    attached("a.txt", "first"),
    [{ "37050003": 5 }, { tags: {}, attachments: [attached("b.exe", "MZ second")] }],
  ],
};

function parse(bytes) {
  const damage = new Damage();
  return { ...parseMsg(bytes, "a.msg", damage), problems: damage.problems };
}

Deno.test("a .msg gives its heading, and the attachments of what it forwards", async () => {
  using temp = folderOf({ "a.msg": writeMsg(NOTE) });
  const { observations: [mail], gaps } = await callTool(temp.path, "list_messages");
  assert.deepEqual(gaps, []);
  assert.deepEqual(
    [mail.subject, mail.from, mail.to, mail.time],
    ["План", "ann@x.example", ["bo@x.example"], TIME],
  );
  assert.deepEqual(
    mail.attachments.map(({ name, hashes }) => [name, hashes.sha256]),
    [["a.txt", sha256("first")], ["b.exe", sha256("MZ second")]],
  );
});

Deno.test("a .msg whose start is wiped is a gap, and a message catalogue is no mail", async () => {
  using temp = folderOf({ "a.msg": writeMsg(NOTE).fill(0, 0, 512), "de.msg": "# Tcl\n" });
  const { gaps } = await callTool(temp.path, "list_messages");
  assert.deepEqual(gaps.map(({ source, status }) => [source, status]), [["a.msg", "failed"]]);
});

Deno.test("text that is not Unicode is read in the message's code page", () => {
  const tags = { "0037001E": Buffer.from("cfebe0ed", "hex"), "3FFD0003": 1251 };
  assert.equal(parse(writeMsg({ tags })).heading.subject, "План");
});

Deno.test("the files inside a signed message are listed", () => {
  const note = { time: TIME, from: "a@x.example", to: "b@y.example", subject: "Hi" };
  const whole = writeMessage({ ...note, attachments: { "pay.xlsx": "figures" } });
  const signed = { ...attached("smime.p7m", whole), "370E001F": "multipart/signed" };
  const { attachments } = parse(writeMsg({ tags: {}, attachments: [signed] }));
  assert.deepEqual(attachments.map(({ name }) => name), ["smime.p7m", "pay.xlsx"]);
});

Deno.test("a message whose allocation table outgrows the header is whole, until it is cut", () => {
  const content = Buffer.alloc(16_000_000, "abc");
  const bytes = writeMsg({ tags: {}, attachments: [attached("big.bin", content)] });
  const { attachments: [big], problems } = parse(bytes);
  assert.deepEqual([big.hashes.sha256, problems], [sha256(content), []]);
  assert.match(parse(bytes.subarray(0, 9_000_000)).problems[0], /cut short/);
});

Deno.test("a .msg with any bytes changed is read or refused", () => {
  const whole = writeMsg(NOTE);
  const change = fc.tuple(fc.nat(whole.length - 1), fc.constantFrom(0, 1, 2, 5, 127, 255));
  fc.assert(
    fc.property(fc.array(change, { minLength: 8, maxLength: 60 }), (changes) => {
      const bytes = Buffer.from(whole);
      for (const [at, byte] of changes) bytes[at] = byte;
      try {
        parse(bytes);
      } catch (error) {
        assert.ok(error instanceof EvidenceError, error);
      }
    }),
    { seed: 1, numRuns: 2000 },
  );
});

Deno.test("a name in Exchange's directory gives way to the address that it stands for", () => {
  const tags = { "0C1F001F": "/O=X/CN=ANN", "0076001F": "/o=x/cn=ann", "5D07001F": "a@x.example" };
  const { heading } = parse(writeMsg({ tags, recipients: [{ "3003001F": "/o=x/cn=bo" }] }));
  assert.deepEqual([heading.from, heading.to], ["a@x.example", ["/o=x/cn=bo"]]);
  assert.ok(areColleagues("/o=x/cn=ann", "/o=x/cn=bo"));
  assert.ok(!areColleagues("/o=x/cn=ann", "/o=y/cn=bo"));
});
