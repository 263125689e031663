// What the names in a path say of whose evidence it is.

/** Words that examiners and collectors use for what a thing is, and not for whose it is. */
const WORDS = `
  ntfs mft logfile usn usnjrnl jrnl j journal extend boot vbr file filesystem system fs stream
  event eventlog evt evtx log winevt security application sysmon powershell windows win
  prefetch pf registry reg regback hive config amcache shimcache user profile ntuser
  lnk link recent jump jumplist list browser browsing web history mail email outlook
  mem memory memdump ram dump vmem dmp vol volatility net network pcap pcapng capture traffic
  disk drive volume image img raw dd bin dat e01 vhd vhdx zip gz tgz tar csv tsv json jsonl txt
  evidence collection collected triage artifact artefact data export output out parsed processed
  result report timeline plaso body bodyfile kape target module tout mout tool eztool
  mftecmd pecmd evtxecmd program execution programexecution filefolderaccess filedeletion
  velociraptor upload auto lazy accessor misc other live response`;
const GENERIC = new Set(WORDS.trim().split(/\s+/).flatMap((word) => [word, `${word}s`]));
/** What examiners number, other than machines. */
const COUNTED = /^(snapshot|case|item|exhibit|copy|part|day|run|take)$/;

/** `C`, `C:`, `\\.\C:` and their encoded forms. A and B are more often machines than drives. */
const DRIVE = /^(?:(?:\\|%5C){2}[.?](?:\\|%5C))?([c-z])(?::|%3A|_|\$)?$/i;
const SHADOW_COPY = /^(?:vss|.*HarddiskVolumeShadowCopy)(\d+)$/i;

/** What is left of a name without those words: `WS01_triage.zip` gives `ws01`, `evtx` nothing. */
export function labelOf(name: string): string {
  return name.toLowerCase().replace(/^\d\d?[-_. ]+(?=\D)|\.(\d{3}|0[01]|aa)$/g, "")
    .split(/[^\p{L}\p{N}]+/u).filter((word) => word && !GENERIC.has(word)).join(" ");
}

/** The word of a label that reads as one of a fleet's machines: `ws01`, but not `snapshot3`. */
export function numberedName(label: string): string | undefined {
  for (const [, stem, number] of label.matchAll(/(?<!\S)(\p{L}{2,}) ?(\d{1,3})(?!\S| \d)/gu)) {
    if (!GENERIC.has(stem) && !COUNTED.test(stem)) return stem + number;
  }
}

/** The drive that a folder is named for. */
export function driveOf(folder: string): string | undefined {
  const name = folder.slice(folder.lastIndexOf("/") + 1);
  return (DRIVE.exec(name) ?? SHADOW_COPY.exec(name))?.[1].toUpperCase();
}

/** The folder that holds a path, which is `""` at the top. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}
