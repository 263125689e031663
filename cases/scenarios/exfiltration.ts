import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { formatTime } from "../../src/formats/time.ts";
import { type PageSpec, writeChromium, writeFirefox } from "../browser/history.ts";
import { Recording } from "../pcap/recording.ts";
import type { Label, Scenario, Stage } from "./scenario.ts";
import { HOME, label, Workstation } from "./workstation.ts";

const BROWSERS = {
  chrome: [writeChromium, "Local/Google/Chrome/User Data/Default/History"],
  edge: [writeChromium, "Local/Microsoft/Edge/User Data/Default/History"],
  firefox: [writeFirefox, "Roaming/Mozilla/Firefox/Profiles/k3v9.default-release/places.sqlite"],
} as const;
const SEVEN_ZIP = "\\Program Files\\7-Zip\\7z.exe";
const PRICES = `${HOME}\\Documents\\prices 2024.xlsx`;
const SIZE = 180_000;

/** A workstation, its browser, and what a sensor sees of it. */
interface Desk {
  pc: Workstation;
  visit(url: string, title: string): void;
  download(url: string, path: string): void;
  transfer(name: string, bytes: { sent?: number; received?: number }): void;
}

function atDesk<T>(browser: keyof typeof BROWSERS, act: (desk: Desk) => T): (stage: Stage) => T {
  return ({ folder, seed }) => {
    const pc = new Workstation(seed);
    const pages: PageSpec[] = [];
    const recording = new Recording(new Date(pc.now), "10.0.0.15");
    let transfers = 0;
    pc.disk.longAgo(() => [PRICES, SEVEN_ZIP].forEach((path) => pc.disk.create(path, SIZE)));
    const result = act({
      pc,
      visit(url, title): void {
        pages.push({ time: pc.now, url, title });
        pc.wait(30);
      },
      download(url, path): void {
        pages.push({ time: pc.now, url, saved: { path: `C:${path}`, size: SIZE } });
        pc.disk.create(path, SIZE);
      },
      transfer(name, bytes): void {
        const at = (Date.parse(pc.now) - recording.start.getTime()) / 1000;
        const address = `93.184.216.${++transfers}`;
        recording.lookup(at, name, [address]);
        recording.tls(at + 0.1, address, name, bytes);
      },
    });
    pc.collect(folder);
    const [write, profile] = BROWSERS[browser];
    write(join(folder, "C/Users/ana/AppData", profile), pages).close();
    if (transfers > 0) writeFileSync(join(folder, "gateway.pcap"), recording.toPcap());
    return result;
  };
}

function upload(verdict: Label["verdict"], kind: string, service: string): Label {
  return { kind, subject: { service }, verdict };
}

function open(pc: Workstation, path: string): void {
  pc.open({ path: `C:${path}`, size: SIZE, modified: formatTime(pc.disk.times(path).modified) });
}

function compose({ pc, visit }: Desk, account: string): void {
  visit("https://mail.google.com/mail/u/0/#inbox", `Inbox - ${account} - Gmail`);
  visit("https://mail.google.com/mail/u/0/#inbox?compose=new", `Inbox - ${account} - Gmail`);
  open(pc, PRICES);
}

/** Reads the project's papers one after another, and packs them. */
function study({ pc }: Desk, archive: string, flags: string): void {
  for (const name of ["alloy tests.xlsx", "process.docx", "suppliers.csv", "patent draft.pdf"]) {
    pc.open({ path: `\\\\files\\research\\${name}`, size: SIZE, modified: pc.now }).wait(200);
  }
  pc.run(SEVEN_ZIP, { args: `a ${flags} "C:${archive}" \\\\files\\research\\*` });
  pc.disk.create(archive, SIZE);
  pc.wait(900);
}

export const scenarios: Scenario[] = [{
  name: "webmail exfiltration",
  write: atDesk("chrome", (desk) => {
    compose(desk, "ana.reyes84@gmail.com");
    return [upload("anomaly", "webmail-upload", "Gmail")];
  }),
  twin: atDesk("chrome", (desk) => compose(desk, "ana.reyes@example.com")),
}, {
  name: "cloud upload",
  needs: ["tshark"],
  write: atDesk("firefox", ({ pc, visit, transfer }) => {
    visit("https://www.dropbox.com/home", "Files - Dropbox");
    open(pc, PRICES);
    transfer("dl-web.dropbox.com", { sent: SIZE + 2000 });
    return [upload("provisional", "cloud-upload", "Dropbox")];
  }),
  twin: atDesk("firefox", ({ pc, visit, download, transfer }) => {
    const path = `${HOME}\\Downloads\\venue menu.pdf`;
    visit("https://www.dropbox.com/home", "Files - Dropbox");
    download("https://dl-web.dropbox.com/get/venue%20menu.pdf", path);
    transfer("dl-web.dropbox.com", { received: SIZE + 2000 });
    open(pc, path);
  }),
}, {
  name: "insider theft, against authorised research",
  write: atDesk("edge", (desk) => {
    const archive = "\\Users\\Public\\Music\\holiday.7z";
    study(desk, archive, "-pwinter");
    desk.visit("https://mega.nz/fm/uploads", "MEGA");
    open(desk.pc, archive);
    desk.pc.wait(120).delete(archive);
    return [
      label("confirmed", "staged-archive", archive),
      upload("anomaly", "cloud-upload", "MEGA"),
    ];
  }),
  twin: atDesk("edge", (desk) => {
    const archive = `${HOME}\\Documents\\review pack.7z`;
    study(desk, archive, "-pwinter");
    desk.visit("https://example.sharepoint.com/sites/research/upload.aspx", "Research");
    open(desk.pc, archive);
  }),
}];
