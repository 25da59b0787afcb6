// Serves bench/wasm.py: node wasm.mjs PACKAGE MODEL INPUT...
// For each line that it reads, it runs the model for a block and prints the median seconds.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const BLOCK_MILLISECONDS = 100;
const ARRAYS = { int8: Int8Array, int32: Int32Array, float32: Float32Array };

const [folder, path, ...files] = process.argv.slice(2);
const { loadModel } = await import(`${folder}/midge.mjs`);
const model = await loadModel(path);
const inputs = model.inputs.map(
  ({ type }, i) => new (ARRAYS[type] ?? Uint8Array)(new Uint8Array(readFileSync(files[i])).buffer),
);

createInterface({ input: process.stdin }).on("line", () => {
  const times = [];
  for (const start = performance.now(); performance.now() - start < BLOCK_MILLISECONDS; ) {
    const before = performance.now();
    model.run(inputs);
    times.push(performance.now() - before);
  }
  console.log(times.sort((a, b) => a - b)[times.length >> 1] / 1000);
});
