// The form that starts a job, and the bundled examples.

import { html, useEffect, useRef, useState } from "./vendor/preact.min.js";
import { getFile, getJson, jobLink, submitJob } from "./api.js";
import { chosen, dropped, nameOf, packed } from "./files.js";
import { count } from "./format.js";
import { Problem, useAction, useLoaded } from "./widgets.js";

function readWords(text) {
  const entries = text.replace(/\s*=\s*/g, "=").split(/[\s,;]+/).filter(Boolean);
  return Object.fromEntries(
    entries.map((entry) => {
      const [, port, words] = /^([^=]+)=(\d+)$/.exec(entry) ?? [];
      if (port) return [port, Number(words)];
      throw {
        cause: `“${entry}” is not a port and a count.`,
        place: "Words per frame",
        remedy: "Write, for example, s_axis=1024. Put a space between ports.",
      };
    }),
  );
}

function readMore(text) {
  const problem = { place: "More options", remedy: 'Write a JSON object, such as {"margin": 10}.' };
  let more;
  try {
    more = JSON.parse(text.trim() || "{}");
  } catch (error) {
    throw { ...problem, cause: error.message };
  }
  if (more?.constructor !== Object) throw { ...problem, cause: "This is not an object." };
  return more;
}

/** Only what was filled in, so that the design's fifofit.toml gives the rest. */
function readOptions(form) {
  const { top, words, fifo, min_depth: least, frontier, more } = Object.fromEntries(form);
  return {
    ...readMore(more),
    ...(top.trim() && { top: top.trim() }),
    ...(words.trim() && { words: readWords(words) }),
    ...(fifo.trim() && { fifo: fifo.trim() }),
    ...(least && { min_depth: Number(least) }),
    ...(frontier && { frontier: true }),
  };
}

function Fields({ kind = "size", options = {} }) {
  const { top, words = {}, fifo, min_depth: least, frontier, ...more } = options;
  const others = Object.keys(more).length ? JSON.stringify(more) : "";
  const ports = Object.entries(words).map((entry) => entry.join("=")).join(" ");
  const text = { autocomplete: "off", autocapitalize: "off", spellcheck: false };
  return html`
    <div class="fields">
      <label>Task
        <select name="kind">
          <option value="size">Size the FIFOs</option>
          <option value="check" selected=${kind === "check"}>Check the present depths</option>
        </select>
      </label>
      <label>Words per frame <input name="words" placeholder="PORT=N" defaultValue=${ports} ...${text} /></label>
      <label>Top module <input name="top" placeholder="From the design" defaultValue=${top} ...${text} /></label>
      <label>FIFO profile <input name="fifo" placeholder="From the design" defaultValue=${fifo} ...${text} /></label>
      <label>Least depth <input name="min_depth" type="number" min="0" placeholder="From the design" defaultValue=${least} /></label>
    </div>
    <details open=${Boolean(others || frontier)}>
      <summary>More options</summary>
      <label class="tick"><input type="checkbox" name="frontier" defaultChecked=${frontier} /> Also trade storage against interval</label>
      <label>Any other option, as JSON
        <textarea name="more" rows="2" placeholder='{"target_interval": 200, "margin": 10}' defaultValue=${others} ...${text} />
      </label>
    </details>
  `;
}

/** Calls `onDrop(transfer)` for files dropped anywhere on the page. Returns whether some hover. */
function useDrop(onDrop) {
  const [hovering, setHovering] = useState(false);
  useEffect(() => {
    const abort = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"]) {
      const listen = (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        setHovering(type === "dragover");
        if (type === "drop") onDrop(event.dataTransfer);
      };
      addEventListener(type, listen, { signal: abort.signal });
    }
    return () => abort.abort();
  }, []);
  return hovering;
}

/** `draft` is `{entries, name, kind, options}` of an earlier job, to start the form from. */
export function Submit({ draft }) {
  const [entries, setEntries] = useState(draft?.entries ?? []);
  const { run, busy, problem } = useAction();
  const examples = useLoaded((signal) => getJson("dashboard/examples", { signal }), []).value ?? [];
  const [fileInput, folderInput] = [useRef(), useRef()];

  const take = (found) =>
    run(async () => {
      const files = await found;
      if (!files.length) throw { cause: "That folder is empty.", remedy: "Choose the design's folder." };
      setEntries(files);
    });
  const hovering = useDrop((transfer) => take(dropped(transfer)));
  function onPick({ target }) {
    take(chosen(target.files));
    target.value = "";
  }

  const start = (fields) =>
    run(async () => {
      location.hash = jobLink((await submitJob(await fields())).id);
    });
  function onSubmit(event) {
    event.preventDefault();
    const form = new FormData(event.target);
    start(async () => ({
      name: entries === draft?.entries ? draft.name : nameOf(entries),
      kind: form.get("kind"),
      options: JSON.stringify(readOptions(form)),
      design: await packed(entries),
    }));
  }
  const runExample = (name) =>
    start(async () => ({ name, design: await getFile(`dashboard/examples/${name}`, `${name}.zip`) }));

  const kilobytes = Math.ceil(entries.reduce((sum, { file }) => sum + file.size, 0) / 1000);
  return html`
    <div class="start">
      <section class="card">
        <header><h1>Size a design</h1></header>
        <div class="drop ${hovering ? "hovering" : ""}">
          ${entries.length
            ? html`<p><strong>${nameOf(entries)}</strong> <small>${count(entries.length, "file")}, ${kilobytes.toLocaleString("en-US")} kB</small></p>`
            : html`<p><strong>Drop a folder, zip, tar or Verilog file</strong><br /><span class="muted">FINN output, HLS output, or any top whose instances talk valid/ready</span></p>`}
          <div class="buttons">
            <button onClick=${() => fileInput.current.click()}>Choose files</button>
            <button onClick=${() => folderInput.current.click()}>Choose a folder</button>
          </div>
          <input ref=${fileInput} type="file" hidden multiple onChange=${onPick} />
          <input ref=${folderInput} type="file" hidden webkitdirectory onChange=${onPick} />
        </div>
        ${entries.length > 0 &&
        html`
          <form onSubmit=${onSubmit}>
            <${Fields} kind=${draft?.kind} options=${draft?.options} />
            <div><button class="primary" disabled=${busy}>${busy ? "Uploading…" : "Start"}</button></div>
          </form>
        `}
        <${Problem} problem=${problem} />
      </section>
      <section class="card">
        <header><h2>Or run an example</h2></header>
        <ul class="examples">
          ${examples.map(
            ({ name, summary }) => html`
              <li>
                <span><span class="name">${name}</span><br /><small>${summary}</small></span>
                <button aria-label="Run ${name}" disabled=${busy} onClick=${() => runExample(name)}>Run</button>
              </li>
            `,
          )}
        </ul>
      </section>
    </div>
  `;
}
