import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { writeMbox } from "../../cases/mail/message.ts";
import { HOME, SYSTEM32, Workstation } from "../../cases/scenarios/workstation.ts";
import { sha256 } from "../../src/crypto/digest.ts";
import { rules } from "../../src/rules/exfiltration/rules.ts";
import { examine } from "../support/agent.ts";
import { tempFolder } from "../support/temp.ts";

const PROGRAM = "MZ from the mail";
const TOOL = `${HOME}\\Downloads\\tool.exe`;
const HASH = { hashes: `SHA256=${sha256(PROGRAM)}` };

/** The verdicts on a machine that gets one message, between `before` and `after`. */
async function verdicts(message, after = () => {}, before = () => {}, mailbox = "Inbox") {
  using temp = tempFolder();
  const pc = new Workstation(1, { without: ["journals"] });
  before(pc);
  const note = { from: "bo@far.example", to: "ana@example.com", subject: "Hi", received: "pass" };
  writeFileSync(temp.join(mailbox), writeMbox([{ ...note, time: pc.wait(900).now, ...message }]));
  after(pc.wait(60));
  pc.collect(temp.path);
  const { findings } = await examine(temp.path, { rules });
  return findings.map(({ kind, verdict }) => `${kind} ${verdict}`).join();
}

const tool = { attachments: { "tool.exe": PROGRAM } };

Deno.test("a program from outside that ran is not confirmed without a sign of deceit", async () => {
  assert.equal(
    await verdicts(tool, (pc) => pc.drop(TOOL).run(TOOL, HASH)),
    "phishing-attachment provisional",
  );
});

Deno.test("a name alone never passes anomaly", async () => {
  const forged = { ...tool, received: "fail" };
  assert.equal(
    await verdicts(forged, (pc) => pc.drop(TOOL).run(TOOL)),
    "phishing-attachment anomaly",
  );
});

Deno.test("a program that was in use before the message is explained", async () => {
  const found = await verdicts(
    tool,
    (pc) => pc.run(TOOL, HASH),
    (pc) => pc.drop(TOOL).run(TOOL, HASH),
  );
  assert.equal(found, "phishing-attachment explained");
});

Deno.test("an earlier program of the same name, elsewhere, explains nothing", async () => {
  const namesake = (pc) => pc.drop("\\Tools\\tool.exe").run("\\Tools\\tool.exe");
  const found = await verdicts(tool, (pc) => pc.drop(TOOL).run(TOOL, HASH), namesake);
  assert.equal(found, "phishing-attachment provisional");
});

Deno.test("a help desk's reply address is no sign of deceit", async () => {
  const desk = { ...tool, fields: { "Reply-To": "case@tickets.example" } };
  assert.match(
    await verdicts(desk, (pc) => pc.drop(TOOL).run(TOOL, HASH)),
    /phishing-attachment provisional/,
  );
});

Deno.test("a script counts when it is run, and not when it is only named", async () => {
  const [script, shell] = [`${HOME}\\Downloads\\scan.pdf (1).bat`, `${SYSTEM32}\\cmd.exe`];
  const command = (args) => (pc) => {
    pc.disk.create(script, "rem nothing");
    pc.drop(shell).run(shell, { args: `/c ${args}"C:${script}"` });
  };
  const mail = { attachments: { "scan.pdf.bat": "rem nothing" } };
  assert.equal(
    await verdicts(mail, command("")),
    "phishing-attachment confirmed,attachment-match explained",
  );
  assert.equal(await verdicts(mail, command("del /f ")), "attachment-match explained");
});

Deno.test("only a real file, sent to a mailbox in the sender's own name, is confirmed", async () => {
  const sentTo = (to, name = "a") => {
    const mail = { from: "Ana Reyes <ana@example.com>", to, attachments: { [name]: "quote" } };
    return verdicts(mail, undefined, (pc) => pc.disk.create(`${HOME}\\q.txt`, "quote"), "Sent");
  };
  for (const name of ["bo.lind", "mariana.reyes", "dana.reyes"]) {
    assert.equal(await sentTo(`${name}@gmail.com`), "attachment-match anomaly");
  }
  assert.equal(await sentTo("ana.m.reyes84@gmail.com"), "attachment-match confirmed");
  assert.equal(await sentTo("ana.reyes@gmail.com", "image001.png"), "");
});

Deno.test("a reply address is odd unless it is a colleague's or an honest list's", async () => {
  const away = { "Reply-To": "bo@elsewhere.example" };
  const list = { ...away, "List-Id": "<talk.elsewhere.example>" };
  assert.equal(await verdicts({ fields: away }), "reply-address anomaly");
  assert.equal(await verdicts({ fields: { "Reply-To": "desk@help.far.example" } }), "");
  assert.equal(await verdicts({ fields: list }), "reply-address explained");
  assert.equal(await verdicts({ fields: list, received: "fail" }), "reply-address anomaly");
});
