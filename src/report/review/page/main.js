// The page's state, and what changes it: the filters, the keys and the server.
import { ask, complain } from "./api.js";
import { citeNext, showFinding } from "./detail.js";
import { byId, el, fill, number } from "./dom.js";
import { drawList, scrollToRow } from "./list.js";
import { drawTimeline } from "./timeline.js";

const POLL_MS = 2000;
const CHOICES = {
  state: ["draft", "lapsed", "approved", "rejected"],
  verdict: ["confirmed", "provisional", "anomaly", "explained"],
  severity: ["critical", "high", "medium", "low", "info"],
};
const filters = byId("filters").elements;

let held = { findings: [] };
let listed = [];
let timed = [];
let selected, range, ruling;
/** Decisions and refreshes go one after another, so an older answer never replaces a newer. */
let queue = Promise.resolve();
const inTurn = (work) => queue = queue.then(work).catch(complain);

async function refresh() {
  const latest = await ask(`case?head=${held.head}`);
  if (!latest) return;
  held = latest;
  for (const finding of held.findings) {
    finding.moment = Date.parse(finding.time);
    finding.terms = `${finding.ref} ${finding.title} ${finding.terms}`.toLowerCase();
  }
  const decided = held.findings.filter(({ state }) => ["approved", "rejected"].includes(state));
  const progress = `${number(decided.length)} of ${number(held.findings.length)} decided`;
  document.title = `${held.id} · Probative review`;
  fill(byId("case"), held.id, held.title !== held.id && el("span", held.title));
  fill(byId("progress"), progress, held.reviewer && ` · Reviewer: ${held.reviewer}`);
  fill(byId("notices"), held.notices.map((notice) => el("span", notice)));
  filter();
}

function filter() {
  const words = filters.text.value.toLowerCase().split(/\s+/);
  const chosen = Object.keys(CHOICES).map((name) => [name, filters[name].value]);
  listed = held.findings.filter((finding) =>
    chosen.every(([name, value]) => !value || finding[name] === value) &&
    words.every((word) => finding.terms.includes(word)) &&
    (!range || (finding.moment >= range[0] && finding.moment <= range[1]))
  );
  timed = listed.filter(({ moment }) => !isNaN(moment)).sort((a, b) => a.moment - b.moment);
  fill(byId("shown"), `${number(listed.length)} of ${number(held.findings.length)} shown`);
  // Nothing takes a finding away while its reason is typed, or the letters would act as keys.
  select(listed.find(({ key }) => key === selected?.key) ?? (ruling ? selected : listed[0]));
}

function select(finding) {
  const moved = finding?.key !== selected?.key;
  selected = finding;
  if (moved) {
    closeRuling();
    // Drawn first, so that the list is long enough to be scrolled.
    drawList(listed, selected, select);
    scrollToRow(listed.indexOf(finding));
  }
  byId("actions").hidden = !finding || !held.reviewer;
  drawList(listed, selected, select);
  const untimed = listed.length - timed.length;
  drawTimeline({ timed, untimed, selected, zoomed: Boolean(range) }, select, zoom);
  showFinding(finding).catch(complain);
}

function zoom(moments) {
  range = moments;
  filter();
}

function move(among, step) {
  const at = among.indexOf(selected);
  select(among[at < 0 ? 0 : at + step] ?? selected);
}

function openRuling(state) {
  if (byId("actions").hidden) return;
  const rejecting = state === "rejected";
  ruling = { state, finding: selected };
  fill(byId("ruling").firstElementChild, `${rejecting ? "Reject" : "Approve"} ${selected.ref}`);
  Object.assign(byId("ruling"), { hidden: false, className: state });
  const placeholder = rejecting ? "Reason" : "Reason (optional)";
  Object.assign(byId("reason"), { value: "", required: rejecting, placeholder }).focus();
}

function closeRuling() {
  if (ruling) byId("list").focus();
  byId("ruling").hidden = true;
  ruling = undefined;
}

/** A state changes on the page only when the server says that it is in the log. */
function sign(event) {
  event.preventDefault();
  const { state, finding: { key, ref } } = ruling;
  const reason = byId("reason").value;
  closeRuling();
  move(listed, 1);
  inTurn(async () => {
    await ask(`findings/${key}`, { state, reason }).catch(({ message }) => {
      throw new Error(`${ref} was not ${state}${reason ? ` (“${reason}”)` : ""}. ${message}`);
    });
    await refresh();
  });
}

const KEYS = {
  j: () => move(listed, 1),
  k: () => move(listed, -1),
  arrowdown: () => move(listed, 1),
  arrowup: () => move(listed, -1),
  home: () => select(listed[0]),
  end: () => select(listed.at(-1)),
  "]": () => move(timed, 1),
  "[": () => move(timed, -1),
  b: ({ shiftKey }) => citeNext(shiftKey ? -1 : 1),
  a: () => openRuling("approved"),
  r: () => openRuling("rejected"),
  "/": () => filters.text.select(),
};

function onKey(event) {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  const typing = target.matches("input, select");
  // Many keyboards need AltGr, which comes as Ctrl and Alt, for a bracket.
  const action = !typing && !metaKey && (!ctrlKey || altKey) && KEYS[key.toLowerCase()];
  if (action) action(event);
  else if (key === "Escape" && !typing && !ruling) zoom();
  else if (key === "Escape" || (key === "Enter" && target === filters.text)) {
    closeRuling();
    byId("list").focus();
  } else return;
  event.preventDefault();
}

for (const [name, values] of Object.entries(CHOICES)) {
  filters[name].append(...values.map((value) => el("option", value)));
}
for (const state of ["approved", "rejected"]) byId(state).onclick = () => openRuling(state);
byId("filters").oninput = filter;
byId("filters").onsubmit = (event) => event.preventDefault();
byId("ruling").onsubmit = sign;
byId("list").onscroll = globalThis.onresize = () => drawList(listed, selected, select);
document.onkeydown = onKey;
for (;;) {
  await inTurn(refresh);
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
