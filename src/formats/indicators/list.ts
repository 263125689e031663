// Lists of indicators as people keep them: plain lines, CSV, defanged, or a STIX 2.1 bundle.
import { parse } from "csv-parse/sync";
import ipaddr from "ipaddr.js";
import { canonicalAddress } from "./addresses.ts";
import { isPublicName } from "./domains.ts";
import { HASH_KINDS } from "./indicators.ts";
import type { IndicatorKind } from "./kinds.ts";
import { RUNNABLE } from "./programs.ts";

/** A `network` is a CIDR range, and a `name` that of a file or process in any folder. */
export interface Listed {
  kind: IndicatorKind | "network" | "name";
  value: string;
}

interface IndicatorList {
  indicators: Listed[];
  /** What is no indicator, each with its place: `line 7 "see ticket"`. */
  rejected: string[];
}

const MAX_VALUE = 4096;
/** Reserved and internal names have no public suffix, and turn up in lists all the same. */
const UNLISTED_SUFFIX = /\.(example|test|invalid|local|corp|lan|internal|onion)$/;
const VALUE_COLUMN =
  /^(indicators?|iocs?|observables?|(indicator|ioc)?value|ip(v[46])?(address)?|address|domain|host(name)?|fqdn|url|email|(file)?hash|md5|sha(1|256)|(file)?path|filename|process)$/;
const DOCUMENT =
  /\.(docx?|docm|xls[xm]?|pdf|rtf|one|zip|rar|7z|iso|img|txt|tmp|dat|aspx?|php|jsp)$/i;
const COMPARISON =
  /([\w-]+:[\w.'*[\]-]+)\s*(=|ISSUBSET|!=|[<>]=?|NOT \w+|LIKE|MATCHES|IN)\s*(\([^)]*\)|'(?:[^'\\]|\\.)*'|\w+)/g;

export function readIndicatorList(text: string): IndicatorList {
  const list: IndicatorList = { indicators: [], rejected: [] };
  const add = (found: Listed[], where: string, shown: string): void => {
    if (found.length === 0) list.rejected.push(`${where} ${JSON.stringify(shown.slice(0, 80))}`);
    for (const indicator of found) list.indicators.push(indicator);
  };
  if (/^\s*(\{|\[\s*[{"])/.test(text)) readJson(text, add);
  else readLines(text, add);
  return list;
}

type Add = (found: Listed[], where: string, shown: string) => void;

function readLines(text: string, add: Add): void {
  let header: { delimiter: string; columns: number[] } | undefined;
  for (const [index, whole] of text.split(/\r\n?|\n/).entries()) {
    const line = whole.replace(/^\s*#.*|\s#(\s[^"]*|[^",;\t]*)$/, "");
    if (/^[\s,;"]*$|^sep=.$/.test(line)) continue;
    const delimiter = header?.delimiter ?? /[\t,;]/.exec(line.trim())?.[0] ?? ",";
    const cells = cellsOf(line, delimiter);
    const columns = cells.flatMap((cell, at) =>
      VALUE_COLUMN.test(cell.toLowerCase().replace(/[\s_-]/g, "")) ? at : []
    );
    // A row such as `domain,evil.com` names a type, and is no header.
    if (!header && columns.length > 0 && cells.flatMap(classify).length === 0) {
      header = { delimiter, columns };
      continue;
    }
    const values = valuesOf(line.trim(), cells, header?.columns);
    add(values.flatMap(classify), `line ${index + 1}`, line.trim());
  }
}

function cellsOf(line: string, delimiter: string): string[] {
  if (!line.includes('"')) return line.split(delimiter);
  try {
    return parse(line, { delimiter, relax_quotes: true, trim: true })[0];
  } catch {
    return line.split(delimiter);
  }
}

/** Beside a header's columns of values lie notes and references, which are no indicators. */
function valuesOf(line: string, cells: string[], columns?: number[]): string[] {
  if (columns && cells.length > 1) return columns.map((at) => cells[at] ?? "");
  if (/^\w+:\/\/\S+$/.test(refang(line)) && !/[,;][^=&/]*$/.test(line)) return [line];
  if (cells.flatMap(classify).length > 0) return cells;
  // As sha256sum and hosts files write them, or with a note after the value.
  return line.split(/\s+/).filter((word) => !/^(0\.0\.0\.0|127\.0\.0\.1)$/.test(word));
}

function readJson(text: string, add: Add): void {
  let json;
  try {
    json = JSON.parse(text);
  } catch (error) {
    return add([], "JSON that does not parse:", (error as Error).message);
  }
  const items = [json.objects ?? json.indicators ?? json].flat().filter(Boolean);
  const isStix = items.some((item) => item.type === "indicator");
  for (const [index, item] of items.entries()) {
    const where = `object ${index + 1}`;
    if (!isStix) {
      const values = [item.value ?? item.name ?? item, ...Object.values(item.hashes ?? {})];
      add(values.map(String).flatMap(classify), where, JSON.stringify(item));
    } else if (item.type === "indicator" && !item.revoked) {
      const pattern = String(item.pattern);
      const compared = (item.pattern_type ?? "stix") === "stix" ? comparedIn(pattern) : [];
      for (const found of compared.length > 0 ? compared : [[]]) add(found, where, pattern);
    }
  }
}

/** The indicators of each comparison in a STIX pattern; none for one that is not an equality. */
function comparedIn(pattern: string): Listed[][] {
  // `LIKE '_:\\Temp'` is how a pattern says "on any drive".
  const plain = pattern.replace(/(?<=path )LIKE '_:/g, "= '");
  const comparisons = Array.from(plain.matchAll(COMPARISON), ([, field, operator, operand]) => ({
    field,
    values: /^(=|IN|ISSUBSET)$/.test(operator)
      ? Array.from(operand.matchAll(/'((?:[^'\\]|\\.)+)'/g), ([, v]) => v.replace(/\\(.)/g, "$1"))
      : [],
  }));
  const folder = comparisons.find(({ field }) => field.endsWith("parent_directory_ref.path"));
  const [path] = folder?.values ?? [];
  const named = (name: string): Listed[] =>
    path
      ? [{
        kind: "path",
        value: [path.replace(/[\\/]$/, ""), name].join(path[0] === "/" ? "/" : "\\"),
      }]
      : [{ kind: /[\\/]/.test(name) ? "path" : "name", value: name }];
  return comparisons.filter((one) => one !== folder && !/port$|size$|\.type$/.test(one.field))
    .map(({ field, values }) =>
      values.flatMap(/^(file|process):.*name$/.test(field) ? named : classify)
    );
}

function refang(text: string): string {
  return text.replace(/\s?[[({](\.|dot)[\])}]\s?/gi, ".").replace(/\s?[[({](@|at)[\])}]\s?/gi, "@")
    .replace(/\[(:|:\/\/|\/)\]/g, "$1").replace(/^h(xx|\*\*)p/i, "http").replace(/^fxp:/i, "ftp:");
}

/** What one value is. `update.zip` and `run.sh` are both a domain and the name of a file. */
function classify(cell: string): Listed[] {
  if (cell.length > MAX_VALUE) return [];
  const value = refang(cell.trim().replace(/^["']|["']$/g, ""));
  const one = (kind: Listed["kind"], spelled = value): Listed[] => [{ kind, value: spelled }];
  if (/^([a-z]:\\|%\w+%\\|\\|\/(?!\/))[^<>|?*]+$/i.test(value)) return one("path");
  if (/\s/.test(value)) {
    return RUNNABLE.test(value) && /^[\w() -]+\.\w+$/.test(value) &&
        !/[\da-f]{32}|\.com$/i.test(value)
      ? one("name")
      : [];
  }
  if (/^\w+:\/\//.test(value)) return URL.canParse(value) ? one("url") : [];
  const host = value.replace(/^\[(.*)\](:\d+)?$|^([^:]*):\d+$/, "$1$3").replace(
    /^\*?\.|\.$|\/32$/g,
    "",
  );
  const address = canonicalAddress(host);
  if (address) return one("address", address);
  if (/\/\d+$/.test(value) && canonicalAddress(value.split("/")[0]) && ipaddr.isValidCIDR(value)) {
    return one("network");
  }
  const hash = HASH_KINDS[value.length];
  if (hash && /^[\da-f]+$/i.test(value)) return one(hash, value.toLowerCase());
  if (/^[\w.+-]+@[\w-]+(\.[\w-]+)+$/.test(value)) return one("email", value.toLowerCase());
  const [site, ...route] = value.split("/");
  if (route.length > 0) return classify(site).length > 0 ? one("url", `http://${value}`) : [];
  const isFile = !/\.com$/i.test(value) && (RUNNABLE.test(value) || DOCUMENT.test(value));
  const domain = URL.parse(`http://${host}`)?.hostname ?? "";
  const isDomain = isPublicName(domain) || UNLISTED_SUFFIX.test(domain);
  return [...isDomain ? one("domain", domain) : [], ...isFile ? one("name") : []];
}
