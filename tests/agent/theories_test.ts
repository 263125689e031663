import assert from "node:assert/strict";
import { loggedOn, processCreated } from "../../cases/evtx/events.ts";
import { writeLog } from "../../cases/evtx/writer.ts";
import { rank, Theory } from "../../src/guard/theory.ts";
import { loadCatalogue } from "../../src/rules/theories/catalogue.ts";
import { examine } from "../support/agent.ts";
import { tempFolder } from "../support/temp.ts";

const DUMP = processCreated({
  time: "2024-05-02T10:00:00Z",
  image: "C:\\Tools\\procdump.exe",
  commandLine: "procdump.exe -ma lsass.exe out.dmp",
});
const remote = (time, address) => loggedOn({ time, type: 3, address });

/** The user's own theory: it leads on a dump, and falls to a logon from outside. */
const RED_TEAM = {
  format: "probative-theories/1",
  theories: [{
    id: "red-team",
    title: "The announced exercise",
    supported_by: [{ label: "A dump", techniques: ["T1003"], weight: 6 }],
    contradicted_by: [{ label: "An outsider", kinds: ["outside-logon"], weight: 10 }],
    searches: ["outside-logon"],
    needs: ["evtx", "pcap"],
  }],
};

async function investigate(events, theories, options = {}) {
  using temp = tempFolder();
  Deno.writeFileSync(temp.join("Security.evtx"), writeLog(events));
  if (theories) Deno.writeTextFileSync(temp.join("own.json"), `\ufeff${JSON.stringify(theories)}`);
  const inputs = { theories: theories ? [temp.join("own.json")] : [] };
  return await examine(temp.join("Security.evtx"), { inputs, ...options });
}

Deno.test("a search against the leading theory displaces it, and the new leader is challenged", async () => {
  const { theories, entries } = await investigate([
    remote("2024-05-02T09:40:00Z", "93.184.216.34"),
    DUMP,
  ], RED_TEAM);
  assert.equal(theories.conclusion, "intrusion");
  const turn = entries.find((entry) => entry.event === "theories" && entry.displaced);
  assert.deepEqual([turn.displaced, turn.leading], ["red-team", "intrusion"]);
  assert.deepEqual(theories.ranking[0].searches.map((s) => s.result), [
    "nothing found",
    "nothing found",
  ]);
  assert.equal(
    theories.ranking.find(({ id }) => id === "red-team").against[0].label,
    "An outsider",
  );
});

Deno.test("a theory stands when the logon was from inside, or came later", async () => {
  const events = [
    remote("2024-05-02T09:40:00Z", "10.1.2.3"),
    DUMP,
    remote("2024-05-02T11:00:00Z", "93.184.216.34"),
  ];
  const { theories, findings } = await investigate(events, RED_TEAM);
  assert.equal(theories.conclusion, "red-team");
  assert.deepEqual(theories.ranking[0].unavailable, ["no pcap source"]);
  assert.ok(!findings.some(({ kind }) => kind === "outside-logon"));
});

Deno.test("with no findings the answer is undetermined, and no search is made", async () => {
  const { theories, findings } = await investigate([remote("2024-05-02T09:40:00Z", "10.1.2.3")]);
  assert.deepEqual([theories.conclusion, findings], ["undetermined", []]);
});

Deno.test("a theory is not named when a bound stops the searches against it", async () => {
  const { theories } = await investigate([DUMP], RED_TEAM, { bounds: { iterations: 1 } });
  assert.equal(theories.conclusion, "undetermined");
  assert.match(theories.reason, /were not run/);
});

Deno.test("a signal counts once, and a model's own findings not at all", () => {
  const theory = Theory.parse(RED_TEAM.theories[0]);
  const finding = (lead, verdict, more) => ({
    lead,
    verdict,
    kind: "k",
    techniques: ["T1003.001"],
    ...more,
  });
  const score = (...findings) => rank([theory], findings)[0].score;
  assert.equal(score(finding("a", "anomaly"), finding("b", "anomaly")), 1.8);
  assert.equal(score(finding("a", "anomaly"), finding("b", "confirmed")), 6);
  assert.equal(score(finding("a", "explained"), finding("b", "anomaly", { inferred: true })), 0);
});

Deno.test("a theory file with a mistake is refused, by name and field", () => {
  using temp = tempFolder();
  const load = (change) => {
    const theories = [{ ...RED_TEAM.theories[0], ...change }];
    Deno.writeTextFileSync(temp.join("own.json"), JSON.stringify({ ...RED_TEAM, theories }));
    return loadCatalogue([temp.path]);
  };
  assert.throws(() => load({ supported_by: [] }), /own\.json[^]*supported_by/);
  assert.throws(() => load({ searches: ["typo"] }), /red-team names a search, typo/);
});
