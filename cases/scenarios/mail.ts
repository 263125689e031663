import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../src/crypto/digest.ts";
import { formatTime } from "../../src/formats/time.ts";
import { type MessageSpec, writeMbox } from "../mail/message.ts";
import { Machine } from "../ntfs/machine.ts";
import { writeImage } from "../ntfs/write.ts";
import type { Label, Scenario, Stage } from "./scenario.ts";
import { HOME, label, Workstation } from "./workstation.ts";

const ANA = "Ana Reyes <ana.reyes@example.com>";
const PROGRAM = "MZ This stands in for a program that came by mail, and does nothing.";
const PROFILE = `${HOME}\\AppData\\Roaming\\Thunderbird\\Profiles\\k3v9.default-release`;
const CUSTOMERS = `${HOME}\\Documents\\customers.csv`;

/** A newsletter comes, and then a program, which ana saves and starts. */
function runAttachment({ folder, seed }: Stage, name: string, sender: Partial<MessageSpec>): void {
  const pc = new Workstation(seed);
  const letter = { time: pc.now, from: "news@shop.example", to: ANA, received: "pass" } as const;
  const fields = {
    "Reply-To": "care@helpdesk.example",
    "List-Unsubscribe": "<mailto:x@shop.example>",
  };
  const inbox = writeMbox([
    { ...letter, subject: "Spring offers", fields },
    { ...letter, subject: "For today", attachments: { [name]: PROGRAM }, ...sender },
  ]);
  const path = `${HOME}\\Downloads\\${name}`;
  pc.wait(400).disk.create(path, PROGRAM);
  pc.wait(5).run(path, { hashes: `SHA256=${sha256(PROGRAM).toUpperCase()}` });
  pc.collect(folder);
  writeFileSync(join(folder, "ana.mbox"), inbox);
}

/** An image, with Thunderbird's profile in it. */
function sendCustomers({ folder, seed }: Stage, to: string): void {
  const pc = new Machine({ seed, start: "2024-03-12T08:00:00Z", logSize: 2 ** 19 });
  const content = `name,account\n${pc.random.hex(6000)}\n`;
  pc.create(CUSTOMERS, content);
  const time = formatTime(pc.wait(3600).now);
  const sent = { time, from: ANA, to, subject: "List", attachments: { "list.csv": content } };
  pc.create(`${PROFILE}\\ImapMail\\mail.example.com\\Sent`, writeMbox([sent]));
  writeImage(pc, join(folder, "laptop.raw"));
}

export const scenarios: Scenario[] = [{
  name: "a phishing attachment that ran",
  write(stage): Label[] {
    const fields = { "Reply-To": "billing@supplier-payments.example" };
    const from = "Accounts <accounts@supplier.example>";
    runAttachment(stage, "invoice.pdf.exe", { from, fields, received: "fail" });
    return [
      {
        kind: "phishing-attachment",
        subject: { attachment: "invoice.pdf.exe" },
        verdict: "confirmed",
      },
      label("confirmed", "masquerading", `${HOME}\\Downloads\\invoice.pdf.exe`),
      {
        kind: "reply-address",
        subject: { sender: "accounts@supplier.example" },
        verdict: "anomaly",
      },
    ];
  },
  twin: (stage) => runAttachment(stage, "vpn-setup.exe", { from: "IT <helpdesk@example.com>" }),
}, {
  name: "a file mailed to a personal mailbox",
  write(stage): Label[] {
    sendCustomers(stage, "anareyes84@gmail.com");
    return [{ kind: "attachment-match", subject: { path: CUSTOMERS }, verdict: "confirmed" }];
  },
  twin: (stage) => sendCustomers(stage, "Bo Lind <bo.lind@example.com>"),
}];
