// A mailbox of ordinary mail, against Python's own mailbox and email modules doing the same work.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { type MessageSpec, writeMbox } from "../../cases/mail/message.ts";
import { Random } from "../../cases/ntfs/random.ts";
import {
  cached,
  investigation,
  type Measure,
  memoryLimit,
  peer,
  ratio,
  type Row,
} from "./measure.ts";

const PYTHON = `
import hashlib, mailbox, sys
for message in mailbox.mbox(sys.argv[1], create=False):
    for part in message.walk():
        if part.get_filename():
            hashlib.sha256(part.get_payload(decode=True)).digest()
`;

export async function benchmark(measure: Measure, megabytes = 2000): Promise<Row[]> {
  const folder = await cached(
    `mail-${megabytes}-1`,
    (folder) => writeInbox(join(folder, "Inbox"), megabytes * 1e6),
  );
  const inbox = join(folder, "Inbox");
  const ours = await measure(investigation(inbox));
  const python = await measure(peer("Python's mailbox", "python3", "-c", PYTHON, inbox));
  return [
    memoryLimit(`memory, on ${megabytes} MB`, ours, 400),
    ratio(`time, on ${megabytes} MB`, ours, python, 0.5),
  ];
}

/** One message in four is a newsletter, one in ten has a file, and one in 2,000 a file of 18 MB. */
function writeInbox(path: string, size: number): void {
  const random = new Random(1);
  const noise = random.bytes(18e6);
  const line = "From what we saw last week, the figures for the quarter hold. See the notes.\r\n";
  for (let n = 0, written = 0; written < size; n++) {
    const message: MessageSpec = {
      time: new Date(Date.UTC(2020, 0, 1) + n * 1e6).toISOString(),
      from: `Sender ${n % 900} <sender${n % 900}@firm${n % 70}.example>`,
      to: "Ana Reyes <ana.reyes@example.com>",
      subject: `Notes of meeting ${n}`,
      text: line.repeat(random.between(10, 250)),
      received: "pass",
    };
    if (n % 4 === 1) message.fields = { "Reply-To": "care@desk.example", "List-Id": "<news>" };
    if (n % 10 === 0) {
      const length = n % 2000 === 1000 ? noise.length : random.between(5000, 300_000);
      message.attachments = { [`report ${n}.pdf`]: noise.subarray(0, length) };
    }
    const text = writeMbox([message]);
    appendFileSync(path, text);
    written += text.length;
  }
}
