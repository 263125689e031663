// Loaded ahead of the real command. Its process is killed outright at the step that DIE_AT counts:
// before or after any call that changes a file, or halfway through a write.
let steps = Number(Deno.env.get("DIE_AT"));

function step(last = () => {}) {
  if (--steps > 0) return;
  last();
  Deno.kill(Deno.pid, "SIGKILL");
}

const file = Deno.FsFile.prototype;
for (const [owner, name] of [[file, "truncateSync"], [file, "writeSync"], [Deno, "renameSync"]]) {
  const real = owner[name];
  owner[name] = function (...args) {
    const half = () => real.call(this, args[0].subarray(0, args[0].length / 2));
    step(name === "writeSync" ? half : undefined);
    const result = real.apply(this, args);
    step();
    return result;
  };
}
