// `deno task memory OUT [ROOT]`: boots a Linux guest that has no network device, dumps its memory,
// and has real Volatility find what was planted in it, through the real command.
// It needs `vol`, qemu-system-x86, busybox-static, bash-static, cpio and gcc, and a Debian
// kernel with its -dbg package, installed or unpacked under ROOT.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { probative } from "../support/cli.ts";
import { readRun } from "../support/runs.ts";
import { symbolTable } from "./memory_symbols.ts";

const [out, root] = [resolve(Deno.args[0]), Deno.args[1] ?? "/"];
const debug = join(root, "usr/lib/debug/boot");
const release = readdirSync(debug).find((name) => name.startsWith("vmlinux-")).slice(8);
const [image, symbols] = [join(out, "evidence", "guest.elf"), join(out, "symbols")];

const INIT = `#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc; mount -t devtmpfs dev /dev; ip link set lo up
exec setsid cttyhack bash -i
`;
/** It maps a page that is writable and executable, marks it, and waits. */
const PLANTED = `#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
int main(void) {
  strcpy(mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANON, -1, 0), "marker");
  return pause();
}`;
/** Typed at the guest's prompt. The socket is on the guest's own loopback. */
const TYPED = [
  "planted --by test &",
  "sleep 9999 | nc -l -p 4444 > /dev/null & sleep 2",
  "exec 7<> /dev/tcp/127.0.0.1/4444",
  "unset HISTFILE",
  "echo ready-$((6 * 7))",
];

function writeSymbols() {
  const [vmlinux, btf] = [join(debug, `vmlinux-${release}`), join(out, "kernel.btf")];
  execFileSync("objcopy", ["-O", "binary", "-j", ".BTF", vmlinux, btf]);
  // The kernel holds a second banner, without the build's number.
  const banner = execFileSync("grep", ["-aoPm1", "Linux version \\d[ -~]* #\\d[ -~]*", vmlinux]);
  const map = readFileSync(join(debug, `System.map-${release}`), "latin1");
  mkdirSync(join(symbols, "linux"), { recursive: true });
  const table = symbolTable(readFileSync(btf), map, `${banner}\0`);
  writeFileSync(join(symbols, "linux", `${release}.json`), table);
}

function writeInitrd() {
  const cwd = join(out, "initrd");
  for (const name of ["bin", "proc", "dev", "tmp"]) mkdirSync(join(cwd, name), { recursive: true });
  copyFileSync("/bin/busybox", join(cwd, "bin/busybox"));
  copyFileSync("/bin/bash-static", join(cwd, "bin/bash"));
  execFileSync("gcc", ["-static", "-xc", "-o", "bin/planted", "-"], { cwd, input: PLANTED });
  writeFileSync(join(cwd, "init"), INIT, { mode: 0o755 });
  const input = readdirSync(cwd, { recursive: true }).sort().join("\n");
  execFileSync("cpio", ["--quiet", "-o", "-H", "newc", "-O", `${cwd}.cpio`], { cwd, input });
  return `${cwd}.cpio`;
}

async function dumpGuest() {
  const qemu = spawn("qemu-system-x86_64", [
    ..."-nodefaults -nic none -display none -no-reboot -m 160 -serial mon:stdio".split(" "),
    ...["-kernel", join(root, "boot", `vmlinuz-${release}`), "-initrd", writeInitrd()],
    ...["-append", "console=ttyS0 quiet panic=-1"],
  ], { stdio: ["pipe", "pipe", "inherit"], timeout: 600_000 });
  const steps = [
    ...TYPED.map((line) => ["# ", `${line}\n`]),
    // Ctrl-A c turns from the guest's console to QEMU's monitor.
    ["ready-42", `\x01cdump-guest-memory "${image}"\nquit\n`],
  ];
  let shown = "";
  qemu.stdout.on("data", (chunk) => {
    shown += chunk;
    if (steps.length === 0 || !shown.includes(steps[0][0])) return;
    shown = "";
    qemu.stdin.write(steps.shift()[1]);
  });
  await once(qemu, "close");
  assert.equal(steps.length, 0, `The guest stopped at: ${shown}`);
}

mkdirSync(join(out, "evidence"), { recursive: true });
writeSymbols();
await dumpGuest();
const run = join(out, "run");
const args = ["investigate", join(out, "evidence"), "--symbols", symbols, "--out", run];
const { stdout, stderr } = await probative([...args, "--demo-key"]);
console.log(stdout, stderr);

const { findings, coverage, complete } = readRun(run);
const seal = JSON.parse(readFileSync(join(run, "seal.json"), "utf8"));
assert.equal(seal.confinement, "bubblewrap");
const found = (kind) => findings.find((finding) => finding.kind === kind);
assert.equal(found("shell-history").subject.command, "unset HISTFILE");
assert.equal(found("process-injection").subject.name, "planted");
assert.ok(
  found("process-injection").members[0].head.startsWith(Buffer.from("marker").toString("hex")),
);
assert.deepEqual(findings.map(({ kind }) => kind).sort(), ["process-injection", "shell-history"]);
assert.ok(complete && coverage.some(({ kind, status }) => kind === "memory" && status === "read"));
const verified = await probative(["verify", run, "--demo-key"]);
assert.equal(verified.code, 0, verified.stdout + verified.stderr);
console.log("Volatility found the planted process and the typed command.");
