// Runs the library off the page's own thread, so that a large jar does not freeze it.

import type { Question } from "./view.js";

interface Exports {
  memory: WebAssembly.Memory;
  buffer(length: number): number;
  answer(questionLength: number): number;
}

export interface Request {
  question: Question;
  file: Blob | undefined;
}

let started: Promise<WebAssembly.WebAssemblyInstantiatedSource> | undefined;

async function answer({ question, file }: Request): Promise<string> {
  // Started here, a failure to load always has a question to answer for it.
  started ??= WebAssembly.instantiateStreaming(fetch("oopscope.wasm"));
  const library = (await started).instance.exports as unknown as Exports;
  // Memory may grow in each call, so a view is made only after it.
  const buffer = (length: number): Uint8Array => {
    const start = library.buffer(length) >>> 0;
    return new Uint8Array(library.memory.buffer, start, length);
  };
  const asked = new TextEncoder().encode(JSON.stringify(question));
  const bytes = new Uint8Array((await file?.arrayBuffer()) ?? new ArrayBuffer(0));
  const input = buffer(asked.length + bytes.length);
  input.set(asked);
  input.set(bytes, asked.length);
  return new TextDecoder().decode(buffer(library.answer(asked.length) >>> 0));
}

addEventListener("message", (event: MessageEvent<Request>) => {
  answer(event.data).then((json) => postMessage(JSON.parse(json)), reportError);
});
