import { GltensorError } from "./errors.js";

/** A file's address, or the file itself. */
export type Source = string | URL | Response | Blob | ArrayBuffer | ArrayBufferView;

export interface LoadOptions {
  /** `total` is 0 where the server does not say. */
  onProgress?: (bytes: number, total: number) => void;
  signal?: AbortSignal;
}

/** @internal */
export async function fetched(source: string | URL | Response, signal?: AbortSignal): Promise<Response> {
  let response;
  try {
    response = source instanceof Response ? source : await fetch(source, { signal: signal ?? null });
  } catch (cause) {
    signal?.throwIfAborted();
    throw new GltensorError("bad_file", `${source as string}: it cannot be fetched: ${String(cause)}`, { cause });
  }
  if (!response.ok) throw new GltensorError("bad_file", `${response.url}: the server answered ${response.status}`);
  return response;
}

/** @internal */
export async function bytesOf(source: Source, { onProgress, signal }: LoadOptions): Promise<ArrayBufferView> {
  if (ArrayBuffer.isView(source)) return source;
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  if (source instanceof Blob) return new Uint8Array(await source.arrayBuffer());
  const response = await fetched(source, signal);
  // The length of what is compressed on its way says nothing of the file's.
  const total = response.headers.has("Content-Encoding") ? 0 : Number(response.headers.get("Content-Length"));
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      bytes += chunk.length;
      onProgress?.(bytes, total);
      controller.enqueue(chunk);
    },
  });
  try {
    return new Uint8Array(await new Response(response.body?.pipeThrough(counter)).arrayBuffer());
  } catch (cause) {
    signal?.throwIfAborted();
    throw new GltensorError("bad_file", `${response.url}: its download broke off`, { cause });
  }
}
