// Files to download: the exports that can be made, each with its notes.

import { html } from "./vendor/preact.min.js";
import { Problem, saveFile, useAction, useLoaded, withCode } from "./widgets.js";

/** Returns a file's name with the design's in front, unless it has that already. */
export function namedAfter(design, fileName, point) {
  const stem = design.replace(/\.(zip|tar(\.\w+)?|tgz|s?v|onnx)$/i, "").replace(/[^\p{L}\p{N}_.-]+/gu, "_");
  const variant = point == null ? "" : point === "cure" ? "-cure" : `-point${point}`;
  const rest = fileName.startsWith(`${stem}.`) ? fileName.slice(stem.length) : `-${fileName}`;
  return `${stem}${variant}${rest}`;
}

/** Each of `files` is `{name, summary, file_name, notes, load()}`, and `load` gives a Blob. */
export function Files({ label, design, point, files }) {
  const { run, busy, problem } = useAction();
  const save = ({ load, file_name: name }) => run(async () => saveFile(await load(), namedAfter(design, name, point)));
  const shared = files[0]?.notes?.filter((note) => files.every((file) => file.notes.includes(note))) ?? [];
  return html`
    ${shared.map((note) => html`<p class="note">${withCode(note)}</p>`)}
    <ul class="downloads" aria-label=${label} aria-busy=${busy}>
      ${files.map(
        (file) => html`
          <li>
            <button onClick=${() => save(file)}>
              <span class="name">${file.name}</span> <small>${file.summary}</small>
              ${file.notes?.map((note) => !shared.includes(note) && html`<small class="note">${withCode(note)}</small>`)}
            </button>
          </li>
        `,
      )}
    </ul>
    <${Problem} problem=${problem} />
  `;
}

/** The exports of the report's depths, or of its `point`: a frontier's index, or "cure". */
export function Exports({ source, point, label }) {
  const { value, problem, retry } = useLoaded((signal) => source.exports(point, signal), []);
  if (!value) return problem ? html`<${Problem} problem=${problem} retry=${retry} />` : html`<p class="muted">Preparing the exports…</p>`;
  return html`
    <div class="exports">
      <${Files} label=${label} design=${source.name} point=${point} files=${value.formats} />
      ${value.refused.map(
        ({ name, cause, remedy }) => html`<p><small>No <code>${name}</code> export: ${cause} ${withCode(remedy)}</small></p>`,
      )}
    </div>
  `;
}
