import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import PostalMime from "postal-mime";
import { writeMbox, writeMessage } from "../../cases/mail/message.ts";
import { Random } from "../../cases/ntfs/random.ts";
import { sha256 } from "../../src/crypto/digest.ts";
import { EvidenceError, fromBytes } from "../../src/evidence/byte_source.ts";
import { CHUNK_SIZE } from "../../src/evidence/scan.ts";
import { headingAt, readMbox } from "../../src/formats/mail/mbox.ts";
import { WINDOW } from "../../src/formats/mail/stretch.ts";
import { callTool, examine } from "../support/agent.ts";
import { corpus, testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";

const NOTE = {
  time: "2024-03-12T08:00:00Z",
  from: "a@x.example",
  to: "b@y.example",
  subject: "Hi",
};
const parse = (text) => readMbox(fromBytes(Buffer.from(text, "latin1")));
const messagesIn = async (...path) =>
  (await callTool(corpus("artifacts/mail", ...path), "list_messages")).observations;

testWith(["corpus"], "counts and subjects are those of Python, pffexport and lspst", async () => {
  const facts = readFileSync(corpus("expected/artifacts/facts.tsv"), "utf8").split("\n")
    .map((line) => line.split("\t")).filter(([file]) => file.startsWith("mail/"));
  assert.ok(facts.length > 20);
  for (const [file, what, expected] of facts) {
    if (!/subject|messages|attachments/.test(what)) continue;
    const found = await messagesIn(file.slice(5));
    const [{ subject, attachments: [first] }] = found;
    const ours = {
      "messages": `${found.length}`,
      "subjects": `['${subject}']`,
      "attachments (name bytes)": `['1_${first?.name} ${first?.size}']`,
    }[what] ?? subject ?? "(none)";
    assert.equal(ours, expected, `${file}: ${what}`);
  }
});

testWith(["corpus"], "a 32-bit and a 64-bit PST give the same attachment", async () => {
  const [[wide], [narrow]] = [
    await messagesIn("pst/sample1.pst"),
    await messagesIn("pst/sample2.pst"),
  ];
  assert.deepEqual(narrow.attachments, wide.attachments);
  assert.match(wide.from, /@/);
});

testWith(["corpus"], "attachments have the names and bytes that postal-mime gives", async () => {
  const options = { rfc822Attachments: false, forceRfc822Attachments: false };
  let compared = 0;
  for (const name of readdirSync(corpus("artifacts/mail/eml"))) {
    const [ours] = await messagesIn("eml", name);
    const theirs = await PostalMime.parse(
      readFileSync(corpus("artifacts/mail/eml", name)),
      options,
    );
    for (const { filename, content, mimeType } of theirs.attachments) {
      const same = ours.attachments.find((file) => file.name === filename);
      if (mimeType !== "message/rfc822") {
        assert.equal(same.hashes.sha256, sha256(new Uint8Array(content)));
      }
      assert.ok(same, filename);
      compared++;
    }
  }
  assert.ok(compared >= 3);
  const [forward] = await messagesIn("eml/attachment_message_rfc822.eml");
  assert.deepEqual(forward.attachments.map((a) => a.name), ["ForwardedMessage.eml", "broken.pdf"]);
});

testWith(["corpus"], "ordinary mail is read whole and raises nothing", async () => {
  const { complete, leads, coverage } = await examine(corpus("artifacts/mail"));
  assert.deepEqual([complete, leads, coverage.length], [true, [], 10]);
});

Deno.test("a separator is found wherever a window or a chunk cuts it", async () => {
  const padded = (length) => writeMbox([{ ...NOTE, text: "x".repeat(length) }]);
  for (const edge of [WINDOW, WINDOW + 1024, CHUNK_SIZE]) {
    for (const shift of [-60, -20, -3, 0, 1]) {
      const first = padded(edge + shift - padded(0).length);
      const { messages, problems } = await parse(first + writeMbox([NOTE, NOTE]));
      assert.deepEqual([messages.length, messages[0].offset + messages[0].length], [
        3,
        edge + shift,
      ]);
      assert.deepEqual(problems, []);
    }
  }
});

Deno.test("an attachment of any size and line length keeps its hash", async () => {
  const noise = new Random(1).bytes(3 * WINDOW);
  const shape = [
    fc.nat(noise.length),
    fc.constantFrom(61, 76, 1e6),
    fc.constantFrom("\n", "\r\n", " *\n"),
  ];
  await fc.assert(
    fc.asyncProperty(...shape, async (size, width, end) => {
      const content = noise.subarray(0, size);
      const lines = Buffer.from(content).toString("base64").match(new RegExp(`.{1,${width}}`, "g"));
      const box = writeMbox([NOTE, { ...NOTE, attachments: { "a.bin": "???" } }, NOTE]);
      const { messages } = await parse(box.replace("Pz8/", (lines ?? []).join(end)));
      assert.equal(messages[1].attachments[0].hashes.sha256, sha256(content));
    }),
    { seed: 1, numRuns: 40 },
  );
});

Deno.test('"From " in a text starts no message, and its escape is not hashed', async () => {
  const { messages } = await parse(
    "From a Tue May 10 11:28:07 2005\nFrom: a@x.example\nContent-Type: text/plain; name=a.txt\n\n" +
      ">From here\nFrom now on\nNote: this\n\n",
  );
  const hashes = messages.map(({ attachments }) => attachments[0].hashes.sha256);
  assert.deepEqual(hashes, [sha256("From here\nFrom now on\nNote: this\n")]);
});

Deno.test("a mailbox cut inside an attachment is partial", async () => {
  const box = writeMbox([NOTE, { ...NOTE, attachments: { "a.bin": "x".repeat(900) } }]);
  const { messages, problems } = await parse(box.slice(0, -300));
  assert.equal(messages.length, 2);
  assert.match(problems[0], /attachment may be cut short/);
});

Deno.test("endless nesting is cut off and reported", async () => {
  const { problems } = await parse(
    "From: a@x.example\n" + "Content-Type: message/rfc822\n\n".repeat(5000),
  );
  assert.match(problems[0], /deeper/);
});

Deno.test("a mutated mailbox never crashes its reader", async () => {
  const box = Buffer.from(writeMbox([{ ...NOTE, attachments: { "a.exe": "MZ" } }, NOTE]));
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(fc.nat(box.length - 1), fc.nat(255))), async (edits) => {
      const bytes = Uint8Array.from(box);
      for (const [at, byte] of edits) bytes[at] = byte;
      const read = await readMbox(fromBytes(bytes)).catch((e) =>
        assert.ok(e instanceof EvidenceError)
      );
      for (const stored of read?.messages ?? []) assert.ok(headingAt(fromBytes(bytes), stored, ""));
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("mail is known by content, and a file named as mail fails aloud", async () => {
  using temp = tempFolder();
  writeFileSync(temp.join("saved"), `\ufeff${writeMessage(NOTE)}`);
  writeFileSync(temp.join("notes.txt"), "From the start it went well.\nNote: more later\n");
  for (const name of ["a.eml", "b.pst"]) writeFileSync(temp.join(name), new Uint8Array(600));
  const { coverage } = await examine(temp.path);
  assert.deepEqual(
    coverage.map(({ source, status }) => `${source} ${status}`),
    ["a.eml failed", "b.pst failed", "saved read"],
  );
});
