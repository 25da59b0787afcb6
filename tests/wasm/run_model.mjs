// The protocol of tests/emulated/run_model.c, over the package: node run_model.mjs PACKAGE MODEL
import { readSync, writeSync } from "node:fs";

const { loadModel } = await import(`${process.argv[2]}/midge.mjs`);

function receive(array) {
  const bytes = new Uint8Array(array.buffer);
  for (let done = 0; done < bytes.length; ) {
    const count = readSync(0, bytes, done, bytes.length - done);
    if (count === 0) process.exit(0);
    done += count;
  }
  return array;
}

function send(data) {
  const bytes = Buffer.from(data.buffer ?? data);
  for (let done = 0; done < bytes.length; ) done += writeSync(1, bytes, done);
}

function arrayFor({ type, shape }) {
  const name = { bool: "Uint8", int64: "BigInt64", float16: "Uint16" }[type];
  const Type = globalThis[`${name ?? type[0].toUpperCase() + type.slice(1)}Array`];
  return new Type(shape.reduce((a, b) => a * b, 1));
}

const model = await loadModel(process.argv[3]);
send(`${model.inputs.length} ${model.outputs.length}\n`);
while (receive(new Uint8Array(1))) {
  const results = model.run(model.inputs.map((input) => receive(arrayFor(input))));
  model.outputs.forEach(({ type, shape }, i) => {
    send(`${type} ${results[i].byteLength} ${shape.join(" ")}\n`);
    send(results[i]);
  });
}
