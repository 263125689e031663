// Repacks a Llama-architecture model from safetensors (BF16) as GGUF, which llama.cpp loads.
import { Buffer } from "node:buffer";

const ALIGNMENT = 32;
const [F32, BF16] = [0, 30];
const NAMES = {
  "embed_tokens": "token_embd",
  "norm": "output_norm",
  "input_layernorm": "attn_norm",
  "post_attention_layernorm": "ffn_norm",
  "self_attn.q_proj": "attn_q",
  "self_attn.k_proj": "attn_k",
  "self_attn.v_proj": "attn_v",
  "self_attn.o_proj": "attn_output",
  "mlp.gate_proj": "ffn_gate",
  "mlp.up_proj": "ffn_up",
  "mlp.down_proj": "ffn_down",
};

const u32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const text = (value) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const padding = (length) => Buffer.alloc(-length & (ALIGNMENT - 1));
const typed = {
  count: (value) => [u32(4), u32(value)],
  real: (value) => [u32(6), Buffer.from(Float32Array.of(value).buffer)],
  text: (value) => [u32(8), text(value)],
  texts: (values) => [u32(9), u32(8), u64(values.length), Buffer.concat(values.map(text))],
  ints: (values) => [u32(9), u32(5), u64(values.length), Buffer.concat(values.map(u32))],
};

export function toGguf(config, tokenizer, safetensors) {
  const tokens = [];
  for (const [token, id] of Object.entries(tokenizer.model.vocab)) tokens[id] = token;
  const special = new Set(tokenizer.added_tokens.map(({ id }) => id));
  const metadata = Object.entries({
    "general.architecture": typed.text("llama"),
    "llama.context_length": typed.count(config.max_position_embeddings),
    "llama.embedding_length": typed.count(config.hidden_size),
    "llama.block_count": typed.count(config.num_hidden_layers),
    "llama.feed_forward_length": typed.count(config.intermediate_size),
    "llama.attention.head_count": typed.count(config.num_attention_heads),
    "llama.attention.head_count_kv": typed.count(config.num_key_value_heads),
    "llama.attention.layer_norm_rms_epsilon": typed.real(config.rms_norm_eps),
    "llama.rope.freq_base": typed.real(config.rope_theta),
    "tokenizer.ggml.model": typed.text("gpt2"),
    "tokenizer.ggml.pre": typed.text("smollm"),
    "tokenizer.ggml.tokens": typed.texts(tokens),
    "tokenizer.ggml.token_type": typed.ints(tokens.map((_, id) => special.has(id) ? 3 : 1)),
    "tokenizer.ggml.merges": typed.texts(tokenizer.model.merges.map((m) => [m].flat().join(" "))),
    "tokenizer.ggml.bos_token_id": typed.count(config.bos_token_id),
    "tokenizer.ggml.eos_token_id": typed.count(config.eos_token_id),
  });
  const tensors = tensorsOf(Buffer.from(safetensors), config);
  const head = [Buffer.from("GGUF"), u32(3), u64(tensors.length), u64(metadata.length)];
  for (const [key, value] of metadata) head.push(text(key), ...value);
  let offset = 0;
  for (const { name, shape, type, data } of tensors) {
    head.push(
      text(name),
      u32(shape.length),
      ...shape.toReversed().map(u64),
      u32(type),
      u64(offset),
    );
    offset += data.length + padding(data.length).length;
  }
  const parts = [Buffer.concat(head), ...tensors.map(({ data }) => data)];
  return Buffer.concat(parts.flatMap((part) => [part, padding(part.length)]));
}

function tensorsOf(file, config) {
  const start = 8 + Number(file.readBigUInt64LE(0));
  const { __metadata__: _, ...index } = JSON.parse(file.toString("utf8", 8, start));
  const headSize = config.hidden_size / config.num_attention_heads;
  return Object.entries(index).map(([key, { shape, data_offsets: [from, to] }]) => {
    const [, layer, part] = /^model\.(?:layers\.(\d+)\.)?(.*)\.weight$/.exec(key);
    const name = `${layer ? `blk.${layer}.` : ""}${NAMES[part]}.weight`;
    const data = file.subarray(start + from, start + to);
    if (shape.length === 1) return { name, shape, type: F32, data: widen(data) };
    const rotary = /[qk]_proj/.test(part);
    return { name, shape, type: BF16, data: rotary ? interleave(data, shape, headSize) : data };
  });
}

function widen(data) {
  const wide = Buffer.alloc(data.length * 2);
  for (let at = 0; at < data.length; at += 2) data.copy(wide, at * 2 + 2, at, at + 2);
  return wide;
}

/** llama.cpp rotates neighbouring rows of a head, where the source pairs its two halves. */
function interleave(data, [rows, columns], headSize) {
  return Buffer.concat(Array.from({ length: rows }, (_, row) => {
    const inHead = row % headSize;
    const from = row - inHead + (inHead >> 1) + (inHead & 1) * headSize / 2;
    return data.subarray(from * columns * 2, (from + 1) * columns * 2);
  }));
}
