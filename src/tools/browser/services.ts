// Public services through which anyone can send a file. Those that only an organisation can
// subscribe to, such as SharePoint, are left out.
import type { UploadPageFields } from "./observations.ts";

type Service = Pick<UploadPageFields, "service" | "channel" | "domains">;

/** A name, the start of its sending pages after `https://www.`, and the domains that take the bytes. */
type Listing = [name: string, pages: RegExp, ...domains: string[]];

/** Where a service's address does not change for a new message, any page of the mailbox counts. */
const WEBMAIL: Listing[] = [
  ["Gmail", /^mail\.google\.com\/.*(compose|view=cm|tf=cm)/, "mail.google.com"],
  ["Outlook.com", /^outlook\.live\.com\/(mail|owa)/, "live.com", "live.net"],
  ["Yahoo Mail", /^([a-z]+\.)?mail\.yahoo\.com\/.*compose/, "mail.yahoo.com"],
  ["AOL Mail", /^mail\.aol\.com\/.*compose/, "mail.aol.com"],
  ["Proton Mail", /^mail\.(proton\.me|protonmail\.com)\//, "proton.me", "protonmail.com"],
  ["Tuta", /^(app\.tuta|mail\.tutanota)\.com\/mail/, "tuta.com", "tutanota.com"],
  ["iCloud Mail", /^icloud\.com\/mail/, "icloud.com"],
  ["GMX", /^[\w.-]*navigator[\w.-]*\.gmx\.(net|com)\//, "gmx.net", "gmx.com"],
  ["Yandex Mail", /^mail\.yandex\.(com|ru)\/.*compose/, "yandex.com", "yandex.ru", "yandex.net"],
  ["Mail.ru", /^e\.mail\.ru\//, "mail.ru"],
];

const CLOUD: Listing[] = [
  ["Dropbox", /^dropbox\.com\/(home|h\b|request|upload|transfer)/, "dropbox.com", "dropboxapi.com"],
  [
    "Google Drive",
    /^drive\.google\.com\/(drive|upload|$)/,
    "drive.google.com",
    "clients6.google.com",
  ],
  ["OneDrive", /^onedrive\.live\.com\/(?!download)/, "live.com", "microsoftpersonalcontent.com"],
  ["iCloud Drive", /^icloud\.com\/iclouddrive/, "icloud.com", "icloud-content.com"],
  ["Box", /^app\.box\.com\/(folder|f\/)/, "box.com"],
  ["MEGA", /^mega\.(nz|io)\/(#?fm|filerequest|megadrop|$)/, "mega.nz", "mega.co.nz"],
  ["Proton Drive", /^drive\.proton\.me\/(?!urls)/, "proton.me"],
  ["pCloud", /^(my|e|transfer)\.pcloud\.com\//, "pcloud.com"],
  ["MediaFire", /^app\.mediafire\.com\//, "mediafire.com", "mediafireuserupload.com"],
  ["WeTransfer", /^wetransfer\.com\/(upload|\?|$)/, "wetransfer.com", "wetransfer.net"],
  ["SwissTransfer", /^swisstransfer\.com\/(?!d\/)/, "swisstransfer.com"],
  ["Gofile", /^gofile\.io\/(?!d\/)/, "gofile.io"],
  ["file.io", /^file\.io\/$/, "file.io"],
  ["Sendspace", /^sendspace\.com\/(?!file\/)/, "sendspace.com"],
];

const PERSONAL_MAILBOX =
  /@((gmail|googlemail|outlook|hotmail|live|msn|yahoo|ymail|aol|gmx|yandex|protonmail|tutanota|tuta)\.(com?\.)?[a-z]{2,3}|(icloud|me|mail|qq|163)\.com|(proton|pm)\.me|web\.de|mail\.ru)$/;

/** The service to which a page can send files. */
export function serviceAt(url: string): Service | undefined {
  const page = /^https?:\/\/(?:www\.)?(.*)/.exec(url.toLowerCase())?.[1] ?? "";
  for (const [channel, listings] of [["webmail", WEBMAIL], ["cloud", CLOUD]] as const) {
    const [service, , ...domains] = listings.find(([, pages]) => pages.test(page)) ?? [];
    if (service) return { service, channel, domains };
  }
}

/** Whether anyone can open a mailbox at an address's domain. */
export function isPersonal(address: string): boolean {
  return PERSONAL_MAILBOX.test(address);
}
