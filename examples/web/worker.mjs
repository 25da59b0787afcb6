// Runs a model on a photo, away from the page's own thread.

import { readLabels } from "./labels.mjs";
import { loadModel } from "./midge.mjs";

/**
 * @typedef {import("./midge.mjs").TensorDetails} TensorDetails
 * @typedef {import("./midge.mjs").Values} Values
 * @typedef {{model: File, photo: File, labels?: File, range?: number[]}} Job
 * @typedef {Awaited<ReturnType<typeof work>>} Result
 */

const TOP = 5;
const TIMING_MILLISECONDS = 300;

/** The array for each type that can hold pixels, and the range that usually stands for them. */
const PIXEL_TYPES = new Map([
  ["uint8", { Array: Uint8Array, least: 0, most: 255 }],
  ["int8", { Array: Int8Array, least: -128, most: 127 }],
  ["int16", { Array: Int16Array, least: -32768, most: 32767 }],
  ["float32", { Array: Float32Array, least: -Infinity, most: Infinity }],
]);

/**
 * @param {File} photo
 * @param {number} width
 * @param {number} height
 */
async function readPixels(photo, width, height) {
  const size = { resizeWidth: width, resizeHeight: height };
  const image = await createImageBitmap(photo, { ...size, resizeQuality: "high" }).catch(() => {
    throw new Error(`${photo.name} is not an image that this browser can open`);
  });
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(width, height).getContext("2d")
  );
  context.fillStyle = "white"; // Behind any transparency.
  context.fillRect(0, 0, width, height);
  context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, width, height).data;
}

/**
 * @param {Job} job
 * @param {TensorDetails[]} inputs
 */
async function makeInput({ photo, range }, inputs) {
  const { type = "", shape = [], scale = 0, zeroPoint = 0 } = inputs[0] ?? {};
  const isPlanar = ![1, 3].includes(shape[3]);
  const [channels, height, width] = isPlanar ? shape.slice(1) : [shape[3], shape[1], shape[2]];
  const kind = PIXEL_TYPES.get(type);
  if (inputs.length !== 1 || shape.length !== 4 || shape[0] !== 1 || ![1, 3].includes(channels) || !kind)
    throw new Error("This page needs a model whose one input is an image, with 1 or 3 channels.");

  // An 8-bit input usually takes pixels over its whole range, and any other from -1 to 1.
  const [black, white] =
    !range && type.endsWith("int8")
      ? [kind.least, kind.most]
      : (range ?? [-1, 1]).map((real) => (scale ? real / scale + zeroPoint : real));
  const rgba = await readPixels(photo, width, height);
  const values = new kind.Array(height * width * channels);
  for (let pixel = 0; pixel < height * width; pixel++) {
    const [red, green, blue] = rgba.subarray(4 * pixel, 4 * pixel + 3);
    const levels = channels === 3 ? [red, green, blue] : [0.299 * red + 0.587 * green + 0.114 * blue];
    levels.forEach((level, channel) => {
      const value = Math.min(Math.max(black + (level / 255) * (white - black), kind.least), kind.most);
      values[isPlanar ? channel * height * width + pixel : pixel * channels + channel] =
        type === "float32" ? value : Math.round(value);
    });
  }
  return { values, used: `Pixels went in as ${+black.toFixed(2)} to ${+white.toFixed(2)}.` };
}

/**
 * @param {TensorDetails} output
 * @param {Values} values
 * @param {string[]} labels
 */
function bestClasses({ type, shape, scale, zeroPoint }, values, labels) {
  if (!PIXEL_TYPES.has(type) || shape.at(-1) !== values.length) return [];
  return Array.from(/** @type {Float32Array} */ (values), (value, index) => ({
    label: (labels.length === values.length && labels[index]) || `class ${index}`,
    score: scale ? scale * (value - zeroPoint) : value,
  }))
    .sort((a, b) => b.score - a.score)
    .slice(0, TOP);
}

/** @param {Job} job */
async function work(job) {
  const model = await loadModel(job.model);
  const { values, used } = await makeInput(job, model.inputs);
  const inputs = [values];
  const [scores] = model.run(inputs);
  const labels = await readLabels(job.model, job.labels);
  const classes = model.outputs.length === 1 ? bestClasses(model.outputs[0], scores, labels) : [];

  // The browser optimises the code while it runs, so the first round only warms up. Its clock is
  // coarse, so the times are means.
  let milliseconds = 0;
  for (let round = 0; round < 2; round++) {
    const start = performance.now();
    for (let runs = 1; runs === 1 || performance.now() - start < TIMING_MILLISECONDS; runs++) {
      model.run(inputs);
      milliseconds = (performance.now() - start) / runs;
    }
  }
  const layers = model.profile(inputs);
  const start = performance.now();
  for (let runs = 2; performance.now() - start < TIMING_MILLISECONDS; runs++) {
    model.profile(inputs).forEach((layer, i) => {
      if (layers[i]) layers[i].milliseconds += (layer.milliseconds - layers[i].milliseconds) / runs;
    });
  }
  const hasWrongLabels = classes.length && labels.length && labels.length !== scores.length;
  const error = hasWrongLabels ? `There are ${labels.length} labels for ${scores.length} classes.` : "";
  return { classes, milliseconds, layers, tensors: [...model.inputs, ...model.outputs], used, error };
}

onmessage = ({ data }) =>
  work(data).then(postMessage, (error) => postMessage({ error: error.message }));
