// What a name suggests about a file.

/** What people keep, and would pay to have back. */
const DOCUMENTS = words(`doc docx docm xls xlsx xlsm ppt pptx odt ods odp rtf pdf txt csv one vsdx
  dwg psd eml msg pst jpg jpeg png gif bmp tif tiff heic mp3 mp4 mov avi wav zip rar 7z sql mdb accdb
  mdf qbw bak vhd vhdx vmdk`);
/** What documents are also converted to, or put aside as. */
const OTHER_FORMATS = words(`gz bz2 xz zst tar cab webp avif svg mkv webm m4a m4v flac ogg epub md
  html htm xml json log old orig tmp temp rbf done processed imported gpg pgp`);

const PROGRAM_FOLDER = new RegExp(
  String
    .raw`^\\(Windows|Windows\.old|Program Files( \(x86\))?|ProgramData|\$WINDOWS\.~BT|Config\.Msi)\\` +
    String.raw`|\\(AppData|node_modules|site-packages|\.git|build|dist|obj|bin|out|target)\\`,
  "i",
);

export function extensionOf(name: string): string {
  const dot = name.lastIndexOf(".");
  return dot < 0 ? "" : name.slice(dot + 1).toLowerCase();
}

export function isDocument(name: string): boolean {
  return DOCUMENTS.has(extensionOf(name));
}

export function isKnownFormat(extension: string): boolean {
  return DOCUMENTS.has(extension) || OTHER_FORMATS.has(extension);
}

/** Whether a path lies where programs are installed, keep their own data, or are built. */
export function isProgramFolder(path: string): boolean {
  return PROGRAM_FOLDER.test(path);
}

/** Whether it opens on a double click, and is not what programs put in every folder. */
export function couldBeNote(name: string): boolean {
  return /\.(txt|html?|hta|rtf|url|bmp|png|jpg)$/i.test(name) &&
    !/^(index|default|folder|cover|albumart|thumb|licen[cs]e)/i.test(name);
}

export function asksToBeRead(name: string): boolean {
  return /read.?(me|this|it)|how.?to|help|instruction|important|attention|info/i.test(name);
}

export function speaksOfRansom(name: string): boolean {
  return /(de|en)crypt|ransom|(recover|restore|unlock|return).{0,12}(files|data)|files.?back/i
    .test(name);
}

function words(text: string): Set<string> {
  return new Set(text.split(/\s+/));
}
