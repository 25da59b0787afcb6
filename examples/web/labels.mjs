// The names of a model's classes, from a text file or from the ZIP archive that ends the model.

const END_BYTES = 22; // The archive's last record, if it has no comment.
const END_SIGNATURE = 0x06054b50;
const DEFLATED = 8;
const MAX_LABEL_BYTES = 64 << 20;

/**
 * Browsers can inflate, but cannot read an archive's directory.
 * @param {Blob} model
 * @returns {Promise<Blob | undefined>}
 */
async function packedLabels(model) {
  const view = async (/** @type {number} */ start, /** @type {number} */ size) =>
    new DataView(await model.slice(start, start + size).arrayBuffer());
  const end = await view(model.size - END_BYTES, END_BYTES);
  if (end.byteLength < END_BYTES || end.getUint32(0, true) !== END_SIGNATURE) return undefined;
  const directoryStart = model.size - END_BYTES - end.getUint32(12, true);
  const base = directoryStart - end.getUint32(16, true); // Not 0 if the archive was just appended.
  const directory = await view(directoryStart, end.getUint32(12, true));

  for (let at = 0; at < directory.byteLength; ) {
    const [nameSize, extraSize, commentSize] = [28, 30, 32].map((field) =>
      directory.getUint16(at + field, true),
    );
    const name = new TextDecoder().decode(new Uint8Array(directory.buffer, at + 46, nameSize));
    if (/label.*\.txt$/i.test(name)) {
      const headerStart = base + directory.getUint32(at + 42, true);
      const header = await view(headerStart, 30);
      const start = headerStart + 30 + header.getUint16(26, true) + header.getUint16(28, true);
      const stored = model.slice(start, start + directory.getUint32(at + 20, true));
      if (directory.getUint32(at + 24, true) > MAX_LABEL_BYTES) return undefined;
      if (directory.getUint16(at + 10, true) !== DEFLATED) return stored;
      return new Response(stored.stream().pipeThrough(new DecompressionStream("deflate-raw"))).blob();
    }
    at += 46 + nameSize + extraSize + commentSize;
  }
  return undefined;
}

/**
 * A damaged archive gives no labels, since the model is still useful without them.
 * @param {Blob} model
 * @param {Blob} [given]
 */
export async function readLabels(model, given) {
  const file = given ?? (await packedLabels(model).catch(() => undefined));
  return file ? (await file.text()).trimEnd().split(/\r\n?|\n/) : [];
}
