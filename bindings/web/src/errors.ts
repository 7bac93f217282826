/** In the order of the C API's statuses, from 1. */
const codes = [
  "invalid_argument",
  "unknown_name",
  "type_mismatch",
  "shape_mismatch",
  "unbound",
  "feedback_loop",
  "limit_exceeded",
  "unsupported",
  "invalid_state",
  "wrong_context",
  "wrong_thread",
  "no_context",
  "bad_shader",
  "out_of_memory",
  "context_lost",
  "driver_error",
  "bad_file",
  "not_ready",
] as const;

export type ErrorCode = (typeof codes)[number] | "internal_error";

/** A failure of gltensor's. Its message names the cause. */
export class GltensorError extends Error {
  override readonly name = "GltensorError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** @internal */
export function errorFor(status: number, message: string): GltensorError {
  const badHandle = 100;
  return new GltensorError(status === badHandle ? "invalid_state" : (codes[status - 1] ?? "internal_error"), message);
}

/** @internal The number of a choice, which a script with no types may have got wrong. */
export function choice<T>(value: T, choices: readonly T[], name: string): number {
  const position = choices.indexOf(value);
  if (position < 0) {
    throw new GltensorError(
      "invalid_argument",
      `${name} is "${String(value)}"; it must be one of ${choices.join(", ")}`,
    );
  }
  return position;
}
