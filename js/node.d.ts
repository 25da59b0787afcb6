// The two things that midge.mjs takes from Node.

declare const process: { versions?: { node?: string } } | undefined;

declare module "node:fs/promises" {
  export function readFile(path: string | URL): Promise<Uint8Array<ArrayBuffer>>;
}
