// Turns what the user dropped or chose into the one file that the API takes.

import { Zip, ZipDeflate } from "./vendor/fflate.min.js";

/** Returns `{path, file}` for everything in a drop. Call it before the event handler returns. */
export async function dropped(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? below(entry) : [{ path: file.name, file }];
  });
  return (await Promise.all(found)).flat();
}

async function below(entry) {
  const ask = (method, owner) => new Promise(owner[method].bind(owner));
  if (entry.isFile) return [{ path: entry.fullPath.slice(1), file: await ask("file", entry) }];
  const reader = entry.createReader();
  const found = [];
  for (let batch; (batch = await ask("readEntries", reader)).length; ) {
    found.push(...(await Promise.all(batch.map(below))).flat());
  }
  return found;
}

export const chosen = (files) => [...files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));

export const nameOf = (entries) => entries[0].path.split("/")[0];

/** A browser refuses to read a file that has changed since it was chosen, and an upload then just fails. */
async function checkUnchanged({ path, file }) {
  await file.slice(0, 1).arrayBuffer().catch(() => {
    throw { cause: `${path} has changed or moved since it was chosen.`, remedy: "Choose it again. The options stay as they are." };
  });
}

/** One file goes as it is. A folder, or several files, are zipped without hidden folders. */
export async function packed(chosenEntries) {
  const entries = chosenEntries.filter(({ path }) => !/\/\.(git|venv)\//.test(path));
  for (const entry of entries) await checkUnchanged(entry);
  if (entries.length === 1 && !entries[0].path.includes("/")) return entries[0].file;
  const pieces = [];
  const zip = new Zip((error, piece) => {
    if (error) throw error;
    pieces.push(piece);
  });
  for (const { path, file } of entries) {
    const member = new ZipDeflate(path, { level: 1 });
    member.mtime = "2000-01-01T00:00"; // equal folders give equal bytes, and so an instant repeat
    zip.add(member);
    const reader = file.stream().getReader();
    for (let read; !(read = await reader.read()).done; ) member.push(read.value);
    member.push(new Uint8Array(), true);
  }
  zip.end();
  return new File(pieces, `${nameOf(chosenEntries)}.zip`);
}
