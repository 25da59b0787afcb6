// Midge for browsers and Node.
//
//     const model = await loadModel("model.tflite");
//     const [scores] = model.run([new Int8Array(256)]);

/**
 * @typedef {Int8Array | Uint8Array | Uint8ClampedArray | Int16Array | Uint16Array | Int32Array
 *   | Uint32Array | BigInt64Array | BigUint64Array | Float32Array | Float64Array | string[]} Values
 *   A tensor's elements, in row-major order.
 *
 * @typedef {object} TensorDetails
 * @property {string} name
 * @property {string} type Such as "int8" or "float32".
 * @property {number[]} shape
 * @property {number[]} shapeSignature The file's shape, with -1 on the axes meant to be resized.
 * @property {number} scale A real value is scale * (element - zeroPoint). 0 if not quantised.
 * @property {number} zeroPoint
 *
 * @typedef {object} Layer One step of a profiled run.
 * @property {number} node Its number in the file, or -1.
 * @property {string} operator Such as "CONV_2D".
 * @property {string} kernel
 * @property {number} milliseconds
 *
 * @typedef {object} Options
 * @property {number} [maxMemory] The most bytes for tensors, state, plans and packed weights.
 */

/** The functions of bindings.c. @type {Record<string, (...numbers: number[]) => number>} */
let native;
/** @type {WebAssembly.Memory} */
let memory;
/** @type {Promise<void> | undefined} */
let starting;
/** @type {(node: number, kernel: number, milliseconds: number) => void} */
let onStep;

const MAX_RANK = 8;
const MAX_ADDRESS = 2 ** 32 - 1;

// Types that JavaScript lacks are given as their bits, and a complex number as two elements.
/** @type {Record<string, new (buffer: ArrayBuffer) => Exclude<Values, string[]>>} */
const ARRAYS = {
  int8: Int8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
};

/** A failure that Midge reports, such as a damaged model or a full memory. */
export class MidgeError extends Error {
  name = "MidgeError";
}

// Memory ------------------------------------------------------------------------------------------

/**
 * The view is lost when memory grows, so it must not be kept across a call into WebAssembly.
 * @param {number} address
 * @param {number} [size]
 */
function bytesAt(address, size) {
  return new Uint8Array(memory.buffer, address >>> 0, size === undefined ? size : size >>> 0);
}

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const encoder = new TextEncoder();

/** @param {number} address */
function textAt(address) {
  return address ? decoder.decode(bytesAt(address, bytesAt(address).indexOf(0))) : "";
}

/** @param {number} address Of a midge_shape: the rank, and then the dimensions. */
function shapeAt(address) {
  const words = new Int32Array(memory.buffer, address >>> 0, 1 + MAX_RANK);
  return Array.from(words.subarray(1, 1 + words[0]));
}

/** @param {ArrayBufferView} view */
function bytesOf(view) {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

/**
 * Copies data into WebAssembly's memory. The caller releases it.
 * @param {ArrayBufferView} view
 */
function copyIn(view) {
  const address = view.byteLength <= MAX_ADDRESS && native.allocate(view.byteLength);
  if (!address) throw new MidgeError(`out of memory: cannot allocate ${view.byteLength} bytes`);
  bytesAt(address, view.byteLength).set(bytesOf(view));
  return address;
}

/** @param {number} result Of a function that gives 0 when it fails. */
function check(result) {
  if (!result) throw new MidgeError(textAt(native.lastError()));
  return result;
}

// Tensors -----------------------------------------------------------------------------------------

/**
 * @param {number} interpreter
 * @param {number} position
 * @param {Values} strings
 */
function writeStrings(interpreter, position, strings) {
  if (!Array.isArray(strings) || strings.some((string) => typeof string !== "string"))
    throw new TypeError(`input ${position} takes an array of strings`);
  const table = new Uint32Array(2 * strings.length);
  let tableAddress = 0;
  try {
    strings.forEach((string, i) => {
      const bytes = encoder.encode(string);
      table.set([copyIn(bytes), bytes.length], 2 * i);
    });
    tableAddress = copyIn(table);
    check(native.setStrings(interpreter, position, tableAddress, strings.length));
  } finally {
    strings.forEach((_, i) => native.release(table[2 * i]));
    native.release(tableAddress);
  }
}

/**
 * @param {number} interpreter
 * @param {number} position
 * @param {TensorDetails} input
 * @param {Values} values
 */
function writeInput(interpreter, position, input, values) {
  if (input.type === "string") return writeStrings(interpreter, position, values);
  // Unlike instanceof, the tag also recognises an array from another frame, and Node's Buffer.
  const wanted = (ARRAYS[input.type] ?? Uint8Array).name;
  const given = Object.prototype.toString.call(values).slice("[object ".length, -1);
  if (!ArrayBuffer.isView(values) || given.replace("Clamped", "") !== wanted)
    throw new TypeError(`input "${input.name}" is ${input.type}: give ${wanted}, not ${given}`);
  native.selectTensor(interpreter, 0, position);
  const size = native.tensorBytes() >>> 0;
  if (values.byteLength !== size)
    throw new RangeError(
      `input "${input.name}" has the shape [${input.shape.join(", ")}]: ` +
        `give ${size / values.BYTES_PER_ELEMENT} elements, not ${values.length}`,
    );
  const bytes = input.type === "bool" ? bytesOf(values).map((x) => +!!x) : bytesOf(values);
  bytesAt(native.tensorData(), size).set(bytes);
}

/**
 * Copies an output, so that the result outlives the next run and any growth of memory.
 * @param {number} interpreter
 * @param {number} position
 * @param {string} type
 * @returns {Values}
 */
function readOutput(interpreter, position, type) {
  native.selectTensor(interpreter, 1, position);
  if (type !== "string") {
    const copy = bytesAt(native.tensorData(), native.tensorBytes()).slice();
    return type in ARRAYS ? new ARRAYS[type](copy.buffer) : copy;
  }
  const length = shapeAt(native.tensorShape()).reduce((a, b) => a * b, 1);
  return Array.from({ length }, (_, i) =>
    decoder.decode(bytesAt(native.stringData(i), native.stringSize(i))),
  );
}

/**
 * Puts values that are given by position or by name in the inputs' order.
 * @template T
 * @param {TensorDetails[]} inputs
 * @param {T[] | Record<string, T>} given
 * @param {(input: TensorDetails) => T} [fallback] For an input that is not named.
 * @returns {T[]}
 */
function inOrder(inputs, given, fallback) {
  if (Array.isArray(given)) {
    if (given.length === inputs.length) return given;
    throw new RangeError(`the model has ${inputs.length} inputs, but was given ${given.length}`);
  }
  if (typeof given !== "object" || !given || ArrayBuffer.isView(given))
    throw new TypeError("give the inputs in an array, or in an object by their names");
  const names = inputs.map((input) => input.name);
  for (const name of Object.keys(given)) {
    if (!names.includes(name))
      throw new RangeError(`there is no input "${name}": the inputs are ${JSON.stringify(names)}`);
  }
  return inputs.map((input) => {
    if (Object.hasOwn(given, input.name)) return given[input.name];
    if (fallback) return fallback(input);
    throw new RangeError(`the input "${input.name}" is missing`);
  });
}

// Models ------------------------------------------------------------------------------------------

/**
 * What a model and its signatures hold in WebAssembly's memory.
 * @typedef {object} Resources
 * @property {number} model 0 once it has been disposed of.
 * @property {number[]} blocks The file's bytes, and the signatures' keys.
 * @property {number[]} interpreters
 * @property {number} maxMemory
 */

/** @param {Resources} resources */
function free(resources) {
  for (const interpreter of resources.interpreters.splice(0).reverse())
    native.freeInterpreter(interpreter);
  native.freeModel(resources.model);
  resources.model = 0;
  for (const block of resources.blocks.splice(0)) native.release(block);
}

/** One way to run a model: its first subgraph, or one of its signatures. */
export class Runner {
  #resources;
  #key = 0;
  #interpreter;
  /** Names and types never change, so `run` need not read them again. */
  #inputs;
  #outputs;

  /**
   * Use loadModel, or a model's `signature`.
   * @param {Resources} resources
   * @param {string} [key]
   */
  constructor(resources, key) {
    this.#resources = resources;
    if (key !== undefined) resources.blocks.push((this.#key = copyIn(encoder.encode(`${key}\0`))));
    const { model, interpreters, maxMemory } = resources;
    const seed = 1 + Math.floor(Math.random() * MAX_ADDRESS);
    this.#interpreter = check(
      native.createInterpreter(model, this.#key, interpreters[0] ?? 0, maxMemory, seed),
    );
    interpreters.push(this.#interpreter);
    this.#inputs = this.inputs;
    this.#outputs = this.outputs;
  }

  get #handle() {
    if (!this.#resources.model) throw new MidgeError("the model has been disposed of");
    return this.#interpreter;
  }

  /** @param {number} isOutput */
  #describe(isOutput) {
    /** @type {TensorDetails[]} */
    const tensors = [];
    while (native.selectTensor(this.#handle, isOutput, tensors.length)) {
      tensors.push({
        name: textAt(native.tensorName()),
        type: textAt(native.tensorType()),
        shape: shapeAt(native.tensorShape()),
        shapeSignature: shapeAt(native.tensorShapeSignature(this.#resources.model, this.#key)),
        scale: native.tensorScale(),
        zeroPoint: native.tensorZeroPoint(),
      });
    }
    return tensors;
  }

  get inputs() {
    return this.#describe(0);
  }

  /** A shape that depends on data is that of the last run. */
  get outputs() {
    return this.#describe(1);
  }

  /** @param {Values[] | Record<string, Values>} inputs */
  #feed(inputs) {
    const interpreter = this.#handle;
    inOrder(this.#inputs, inputs).forEach((values, i) =>
      writeInput(interpreter, i, this.#inputs[i], values),
    );
    return interpreter;
  }

  /**
   * Runs the model on inputs by position, and gives its outputs by position.
   * @overload
   * @param {Values[]} inputs
   * @returns {Values[]}
   */
  /**
   * Runs the model on inputs by name, and gives its outputs by name.
   * @overload
   * @param {Record<string, Values>} inputs
   * @returns {Record<string, Values>}
   */
  /** @param {Values[] | Record<string, Values>} inputs */
  run(inputs) {
    check(native.invoke(this.#feed(inputs)));
    const results = this.#outputs.map(({ type }, i) => readOutput(this.#interpreter, i, type));
    if (Array.isArray(inputs)) return results;
    return Object.fromEntries(this.#outputs.map(({ name }, i) => [name, results[i]]));
  }

  /**
   * Runs the model, and gives the time of each step in place of the outputs.
   * @param {Values[] | Record<string, Values>} inputs
   */
  profile(inputs) {
    /** @type {Layer[]} */
    const layers = [];
    onStep = (node, kernel, milliseconds) => {
      const operator = textAt(native.operatorName(this.#resources.model, this.#key, node));
      layers.push({ node, operator, kernel: textAt(kernel), milliseconds });
    };
    check(native.invokeProfiled(this.#feed(inputs)));
    return layers;
  }

  /**
   * Gives the inputs new shapes. An input that is not named keeps its own.
   * @param {number[][] | Record<string, number[]>} shapes
   */
  resize(shapes) {
    const ordered = inOrder(this.inputs, shapes, (input) => input.shape);
    const words = new Int32Array(ordered.length * (1 + MAX_RANK));
    ordered.forEach((shape, i) => {
      if (!Array.isArray(shape) || shape.length > MAX_RANK || shape.some((n) => n !== (n | 0)))
        throw new RangeError(`a shape is an array of up to ${MAX_RANK} 32-bit integers`);
      words.set([shape.length, ...shape], i * (1 + MAX_RANK));
    });
    const interpreter = this.#handle;
    const address = copyIn(words);
    const succeeded = native.resize(interpreter, address);
    native.release(address);
    check(succeeded);
    this.#inputs = this.inputs;
  }

  /** Clears the state that earlier runs have left. */
  reset() {
    native.reset(this.#handle);
  }
}

/** A loaded model. As a Runner, it runs its first subgraph. */
export class Model extends Runner {
  #resources;
  /** @type {Map<string, Runner>} */
  #runners = new Map();
  /** The keys of its signatures. @type {string[]} */
  signatures = [];

  /**
   * Use loadModel.
   * @param {Resources} resources
   */
  constructor(resources) {
    super(resources);
    this.#resources = resources;
    for (let key; (key = native.signatureKey(resources.model, this.signatures.length)); )
      this.signatures.push(textAt(key));
  }

  /**
   * The runner of a signature. All of a model's runners share its state.
   * @param {string} key
   */
  signature(key) {
    if (!this.#resources.model) throw new MidgeError("the model has been disposed of");
    if (!this.signatures.includes(key))
      throw new RangeError(`there is no signature "${key}" in ${JSON.stringify(this.signatures)}`);
    const runner = this.#runners.get(key) ?? new Runner(this.#resources, key);
    this.#runners.set(key, runner);
    return runner;
  }

  /** Frees the model's memory, which the garbage collector cannot. */
  dispose() {
    free(this.#resources);
  }
}

// Loading -----------------------------------------------------------------------------------------

/** @param {string | URL} source A URL, or in Node also a path. */
async function read(source) {
  const isWeb = /^(https?|data|blob):/i.test(`${source}`);
  if (!isWeb && typeof process === "object" && process.versions?.node) {
    const { readFile } = await import(/* webpackIgnore: true */ "node:fs/promises");
    return readFile(/^file:/i.test(`${source}`) ? new URL(source) : source);
  }
  const response = await fetch(source);
  if (!response.ok) throw new MidgeError(`cannot fetch ${source}: status ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

async function start() {
  const { instance } = await WebAssembly.instantiate(
    await read(new URL("midge.wasm", import.meta.url)),
    {
      midge: { reportStep: (/** @type {Parameters<typeof onStep>} */ ...step) => onStep(...step) },
      wasi_snapshot_preview1: {
        clock_time_get: (/** @type {number[]} */ ...[, , address]) => {
          const nanoseconds = BigInt(Math.round(performance.now() * 1e6));
          new DataView(memory.buffer).setBigUint64(address >>> 0, nanoseconds, true);
          return 0;
        },
      },
    },
  );
  native = /** @type {typeof native} */ (instance.exports);
  memory = /** @type {WebAssembly.Memory} */ (instance.exports.memory);
  native._initialize();
}

/**
 * Loads a .tflite model.
 * @param {ArrayBuffer | ArrayBufferView | Blob | URL | string} source Its bytes or its URL.
 * @param {Options} [options]
 */
export async function loadModel(source, { maxMemory = MAX_ADDRESS } = {}) {
  if (!(maxMemory >= 1)) throw new RangeError("maxMemory must be a positive number of bytes");
  starting ??= start().catch((error) => {
    starting = undefined; // So that a later call tries the download again.
    throw error;
  });
  const isLocation = typeof source === "string" || source instanceof URL;
  const [content] = await Promise.all([
    isLocation ? read(source) : source instanceof Blob ? source.arrayBuffer() : source,
    starting,
  ]);
  if (typeof content?.byteLength !== "number")
    throw new TypeError("loadModel takes a model's bytes, a Blob or a URL");
  const bytes = ArrayBuffer.isView(content) ? content : new Uint8Array(content);

  /** @type {Resources} */
  const resources = {
    model: 0,
    blocks: [copyIn(bytes)],
    interpreters: [],
    maxMemory: Math.min(maxMemory, MAX_ADDRESS),
  };
  try {
    resources.model = check(native.openModel(resources.blocks[0], bytes.byteLength));
    return new Model(resources);
  } catch (error) {
    free(resources);
    throw error;
  }
}

/** The bytes of WebAssembly's memory. It never shrinks, but disposed models' parts are reused. */
export function memorySize() {
  return memory?.buffer.byteLength ?? 0;
}
