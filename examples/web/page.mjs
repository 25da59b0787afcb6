// Sends the user's files to the worker, and shows what comes back. Names from a model or a file go
// into the page only as textContent.

/** @typedef {import("./worker.mjs").Job} Job */
/** @typedef {import("./worker.mjs").Result} Result */

const MAX_LAYERS = 2000;
const MAX_PREVIEW_SIDE = 1024;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const chooser = /** @type {HTMLInputElement} */ (element("files"));
const range = /** @type {HTMLSelectElement} */ (element("range"));

/** @type {Job} */
let job;
/** @type {Worker | undefined} */
let worker;
let areLabelsWaiting = false;

/**
 * Each row has text, then perhaps a number and a bar whose length is from 0 to 1.
 * @param {string} id
 * @param {{texts: string[], number?: string, share?: number}[]} rows
 */
function fillTable(id, rows) {
  const table = /** @type {HTMLTableElement} */ (element(id));
  table.replaceChildren();
  for (const { texts, number, share } of rows) {
    const row = table.insertRow();
    for (const text of texts) row.insertCell().textContent = text;
    if (number === undefined) continue;
    Object.assign(row.insertCell(), { textContent: number, className: "number" });
    const bar = document.createElement("div");
    bar.style.width = `${100 * Math.min(Math.max(share ?? 0, 0), 1)}%`;
    Object.assign(row.insertCell(), { className: "bar" }).append(bar);
  }
}

/** @param {Partial<Result>} result */
function show({ error = "", used = "", milliseconds, classes = [], tensors = [], layers = [] }) {
  element("error").textContent = error;
  element("used").textContent = used;
  element("time").textContent =
    milliseconds === undefined
      ? ""
      : `${milliseconds.toPrecision(3)} ms for a run` +
        (classes.length ? "" : ". No output is a row of class scores.");
  const full = Math.max(1, classes[0]?.score ?? 1);
  fillTable(
    "answer",
    classes.map(({ label, score }) => ({
      texts: [label],
      number: score.toFixed(3),
      share: score / full,
    })),
  );
  fillTable(
    "tensors",
    tensors.map(({ name, type, shape }) => ({ texts: [name, `${type} [${shape.join(", ")}]`] })),
  );
  const slowest = layers.reduce((most, layer) => Math.max(most, layer.milliseconds), 1e-9);
  fillTable(
    "layers",
    layers.slice(0, MAX_LAYERS).map(({ node, operator, kernel, milliseconds: time }) => ({
      texts: [`${node} ${operator}`, kernel],
      number: `${time.toFixed(3)} ms`,
      share: time / slowest,
    })),
  );
  document.body.ariaBusy = "false";
}

/** @param {File} file */
async function showPhoto(file) {
  const canvas = /** @type {HTMLCanvasElement} */ (element("photo"));
  element("photo-name").textContent = file.name;
  const image = await createImageBitmap(file).catch(() => undefined); // The worker says why.
  if (file !== job.photo) return;
  const scale = image ? Math.min(1, MAX_PREVIEW_SIDE / Math.max(image.width, image.height)) : 0;
  canvas.width = (image?.width ?? 0) * scale;
  canvas.height = (image?.height ?? 0) * scale;
  if (image) canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
}

// Each job gets a new worker, which also ends a model that never finishes, and frees its memory.
function run() {
  document.body.ariaBusy = "true";
  element("model-name").textContent = job.model.name;
  showPhoto(job.photo);
  worker?.terminate();
  worker = new Worker("worker.mjs", { type: "module" });
  worker.onmessage = ({ data }) => show(data);
  worker.onerror = () => show({ error: "This browser cannot run Midge's worker." });
  worker.postMessage({ ...job, range: range.value ? range.value.split(" ").map(Number) : undefined });
}

/** @param {FileList | null | undefined} list */
function take(list) {
  const files = Array.from(list ?? []);
  const model = files.find((file) => /\.(tflite|lite)$/i.test(file.name));
  const labels = files.find((file) => /\.txt$/i.test(file.name));
  const photo = files.find((file) => file.type.startsWith("image/"));
  const other = files.find((file) => ![model, labels, photo].includes(file));
  if (other) {
    element("error").textContent = `${other.name} is not used: give one .tflite, one image or one .txt.`;
    return;
  }
  // Labels belong to the model that they came with, or to the next one if they came alone.
  const keepsLabels = !model || areLabelsWaiting;
  areLabelsWaiting = labels ? !model : areLabelsWaiting && !model;
  job = {
    model: model ?? job.model,
    labels: labels ?? (keepsLabels ? job.labels : undefined),
    photo: photo ?? job.photo,
  };
  run();
}

/** @param {string} name */
async function exampleFile(name) {
  return new File([await (await fetch(name)).blob()], name);
}

const [model, labels, photo] = await Promise.all(
  ["digits.tflite", "labels.txt", "three.png"].map(exampleFile),
);
job = { model, labels, photo };
run();

addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  take(event.dataTransfer?.files);
});
chooser.onchange = () => {
  take(chooser.files);
  chooser.value = ""; // So that the same file can be chosen again.
};
range.onchange = run;
