import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { fromBytes } from "../../src/evidence/byte_source.ts";
import { findBinaries } from "../../src/tools/external/allowlist.ts";
import { argv } from "../../src/tools/external/argv.ts";
import { onDisk } from "../../src/tools/external/places.ts";
import { covering, lines, output } from "../../src/tools/external/runner.ts";
import { testWith, which } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";

/** A context in which `file` is a shell script. */
function scripted(temp, body, signal = new AbortController().signal) {
  const script = `#!/bin/sh\n[ "$1" = -v ] && echo "file-1.2" && exit\n${body}\n`;
  writeFileSync(temp.join("script"), script, { mode: 0o755 });
  const [runs, gaps] = [[], []];
  const job = { scratch: temp.path, binaries: { file: temp.join("script"), kill: which("kill") } };
  const [ran, gap] = [runs, gaps].map((list) => (entry) => list.push(entry));
  return { job, signal, progress() {}, ran, gap, runs, gaps };
}

function member(id, text) {
  const bytes = fromBytes(new TextEncoder().encode(text));
  return { id, name: id, size: bytes.size, open: () => bytes };
}

const BARE = { binary: "file", args: argv`` };

Deno.test("argv() makes one argument of any value, and never a flag", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."-@+ a;$'\0\n") }), (value) => {
      if (/^[-@+]|\0/.test(value)) {
        assert.throws(() => argv`-p ${value}`, /could be read as a flag/);
      } else assert.deepEqual(argv`-p ${value} -q`.words, ["-p", value, "-q"]);
    }),
    { seed: 1 },
  );
  assert.throws(() => argv`${-1}`, /flag/);
});

testWith(
  ["sh"],
  "a binary gets its arguments as they are, and none of our environment",
  async () => {
    using temp = tempFolder();
    const context = scripted(temp, 'printf "%s|" "$@"; env');
    const { text } = await output(context, { binary: "file", args: argv`-b ${"a b; $HOME"}` });
    assert.match(text, /^-b\|a b; \$HOME\|/);
    assert.match(text, /^HOME=<scratch>$/m);
    assert.ok(!text.includes(Deno.env.get("PATH")));
    assert.deepEqual(context.runs, [
      { argv: ["file", "-b", "a b; $HOME"], version: "1.2", exit_code: 0 },
    ]);
  },
);

testWith(["sh"], "equal files are examined once, and each answer names its own file", async () => {
  using temp = tempFolder();
  const context = scripted(temp, 'echo run >> runs; echo "$1: $(cat "$1")"');
  const ask = async (file) =>
    (await output(context, { binary: "file", args: argv`${await onDisk(context, file)}` })).text;
  assert.equal(await ask(member("a.zip/-x", "same")), "a.zip/-x: same\n");
  assert.equal(await ask(member("b.zip/..", "same")), "b.zip/..: same\n");
  assert.equal(await ask(member("c", "other")), "c: other\n");
  assert.equal(readFileSync(temp.join("runs"), "utf8"), "run\nrun\n");
  assert.deepEqual(context.runs.map(({ argv }) => argv[1]), ["a.zip/-x", "b.zip/..", "c"]);
});

testWith(["sh"], "a failure keeps the whole lines before it, and names no path", async () => {
  using temp = tempFolder();
  const context = scripted(temp, 'cat; echo "no /home/me/lib/x.py" >&2; exit 3');
  const stdin = { id: "in", bytes: member("in", "é one\ntwo\ncut sho").open() };
  const seen = [];
  const { problem } = await lines(context, { ...BARE, stdin }, (line) => seen.push(line));
  assert.deepEqual(seen, ["é one", "two"]);
  assert.equal(problem, "file ended with code 3: no x.py");
});

testWith(["sh"], "a binary may stop reading what is piped to it", async () => {
  using temp = tempFolder();
  const stdin = { id: "in", bytes: fromBytes(new Uint8Array(4 * 1024 * 1024)) };
  assert.deepEqual(await lines(scripted(temp, "exit 0"), { ...BARE, stdin }, () => {}), {
    stderr: "",
  });
});

testWith(["sh", "kill"], "cancelling ends the children of a binary too", async () => {
  using temp = tempFolder();
  const cancel = new AbortController();
  const context = scripted(temp, "(sleep 0.3; touch outlived) & echo started; wait", cancel.signal);
  await assert.rejects(lines(context, BARE, () => cancel.abort(new Error("enough"))), /enough/);
  await new Promise((resolve) => setTimeout(resolve, 700));
  assert.ok(!existsSync(temp.join("outlived")));
  assert.equal(context.runs[0].exit_code, null);
});

testWith(["sh"], "a binary that hangs twice on an input is not given it again", async () => {
  using temp = tempFolder();
  const context = scripted(temp, "exec sleep 60");
  const command = { ...BARE, seconds: 0.05 };
  await assert.rejects(output(context, command), /ended after 0.05 seconds/);
  await assert.rejects(output(context, command), /ended after 0.05 seconds/);
  await assert.rejects(output(context, command), /is not retried/);
  assert.equal(context.runs.length, 2);
});

testWith(["sh"], "endless output is cut off with an error", async () => {
  using temp = tempFolder();
  await assert.rejects(output(scripted(temp, "exec cat /dev/zero"), BARE), /printed more than/);
});

Deno.test("a missing binary is a gap that gives its install command", async () => {
  using temp = tempFolder();
  const context = scripted(temp, "");
  const work = () => output(context, { binary: "psort", args: argv`` });
  await assert.rejects(covering(context, "disk.raw", "plaso", work), /pipx install plaso/);
  assert.deepEqual(context.gaps.map(({ source, status }) => [source, status]), [
    ["disk.raw", "unsupported"],
  ]);
});

Deno.test("findBinaries() binds a virtual environment whole, and a home folder never", () => {
  using temp = tempFolder();
  for (const folder of ["venv/bin", "home/bin"]) mkdirSync(temp.join(folder), { recursive: true });
  writeFileSync(temp.join("venv/pyvenv.cfg"), "");
  for (const program of ["venv/bin/psort.py", "home/bin/tshark"]) {
    writeFileSync(temp.join(program), "#!/bin/sh\n", { mode: 0o755 });
  }
  writeFileSync(temp.join("home/bin/fls"), "not a program");
  symlinkSync(temp.join("venv/bin/psort.py"), temp.join("home/bin/psort.py"));
  assert.deepEqual(findBinaries(`.::${temp.join("home/bin")}`), [
    { name: "psort", path: temp.join("venv/bin/psort.py"), binds: [temp.join("venv")] },
    { name: "tshark", path: temp.join("home/bin/tshark"), binds: [temp.join("home/bin/tshark")] },
  ]);
});
