// Apart from their schema, so that a command can name them and start the agent before zod loads.
export const DEFAULT_BOUNDS = {
  /** For each driver: a model gets this many, and so does the policy that finishes its work. */
  iterations: 40,
  toolCalls: 200_000,
  callSeconds: 4 * 3600,
  /** Of one result. A longer one is paged. */
  resultBytes: 8 * 1024 * 1024,
  /** Sent to and received from a model, over the whole run. */
  tokens: 1_000_000,
};
