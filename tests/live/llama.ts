// `deno task llama OUT`: the OpenAI driver against a real llama.cpp server, on the demo case.
// It needs `llama-server` and `llama-quantize` on PATH. The model (3.4 GB) is downloaded once, unless
// LLAMA_MODEL names a GGUF.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { probative } from "../support/cli.ts";
import { readRun } from "../support/runs.ts";
import { toGguf } from "./gguf.ts";

const MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct";

async function download(name) {
  const response = await fetch(`https://huggingface.co/${MODEL}/resolve/main/${name}`);
  if (!response.ok) throw new Error(`Cannot download ${name}: HTTP ${response.status}`);
  return response;
}

async function smallModel() {
  const path = join(tmpdir(), "probative-smollm2-1.7b-q8.gguf");
  if (existsSync(path)) return path;
  const config = await (await download("config.json")).json();
  const tokenizer = await (await download("tokenizer.json")).json();
  const weights = await (await download("model.safetensors")).arrayBuffer();
  Deno.writeFileSync(`${path}.bf16`, toGguf(config, tokenizer, weights));
  execFileSync("llama-quantize", [`${path}.bf16`, `${path}.part`, "Q8_0"], { stdio: "ignore" });
  Deno.removeSync(`${path}.bf16`);
  Deno.renameSync(`${path}.part`, path);
  return path;
}

function freePort() {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}

const out = resolve(Deno.env.get("INIT_CWD") ?? ".", Deno.args[0] ?? `logs/llama-${Date.now()}`);
const own = Deno.env.get("LLAMA_MODEL");
const port = freePort();
const url = `http://127.0.0.1:${port}`;
// The small model's own template has no place for tools, so it gets one that does. It also rambles,
// so it is nudged towards its end-of-turn token, and its context is kept short.
const template = own ? [] : [
  ...["--chat-template-file", join(import.meta.dirname, "tools.jinja")],
  ...["--temp", "0.3", "--repeat-penalty", "1.1", "--logit-bias", "2+2"],
  ...["--ctx-size", "4096"],
];
await using _server = new Deno.Command("llama-server", {
  args: [
    ...["--model", own ?? await smallModel(), "--host", "127.0.0.1", "--port", `${port}`],
    ...["--offline", "--jinja", ...template, "--seed", "1"],
  ],
  stdout: "null",
  stderr: "null",
}).spawn();
for (let tries = 0; !(await fetch(`${url}/health`).catch(() => null))?.ok; tries++) {
  if (tries === 120) throw new Error("llama-server did not become ready");
  await setTimeout(1000);
}

const { stdout, stderr } = await probative([
  ...["investigate", "--out", out, "--driver", "openai", "--base-url", `${url}/v1`],
  ...["--model", own ? "local" : MODEL, "--max-iterations", "6"],
], { env: { OPENAI_API_KEY: "" } });
console.log(stdout, stderr);
const turns = readRun(out).events("reasoning").filter((entry) => entry.driver === "openai");
const { code } = await probative(["verify", out, "--demo-key"]);
const calls = turns.flatMap((turn) => turn.calls).length;
console.log(`${turns.length} turns, ${calls} tool calls by the model; verify exited ${code}`);
Deno.exitCode = turns.length > 0 && code === 0 ? 0 : 1;
