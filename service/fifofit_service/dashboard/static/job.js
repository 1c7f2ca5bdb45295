// One job: its progress, then its result or the cause of its failure.

import { html, useEffect, useMemo, useState } from "./vendor/preact.min.js";
import { getFile, getJson, jobPath, request, usePolled } from "./api.js";
import { Cosimulation } from "./cosim.js";
import { moment } from "./format.js";
import { Downloads, Result } from "./result.js";
import { Elapsed, ProgressBar, STAGES, StateBadge, TASKS, isActive } from "./state.js";
import { Problem, useAction, useLoaded } from "./widgets.js";

const LONG_POLL_SECONDS = 20;

const download = (name, about, path) => ({ name, about, load: () => getFile(path, name) });

function Running({ job }) {
  const reached = Object.keys(STAGES).indexOf(job.progress?.stage);
  const step = (title, index) =>
    html`<li class=${index < reached ? "done" : ""} aria-current=${index === reached ? "step" : "false"}>${title}</li>`;
  return html`
    <section class="card running">
      ${job.kind !== "cosim" && html`<ol class="stages">${Object.values(STAGES).map(step)}</ol>`}
      <${ProgressBar} job=${job} />
      <p class="name muted">${job.progress?.detail}</p>
    </section>
  `;
}

function Finished({ job }) {
  const path = jobPath(job.id);
  const { value, problem } = useLoaded(
    (signal) => Promise.all(["result", "exports"].map((part) => getJson(`${path}/${part}`, { signal }))),
    [],
  );
  if (!value) return problem ? html`<${Problem} problem=${problem} />` : html`<p class="muted">Loading the result…</p>`;
  const [report, { formats }] = value;
  const loadPlot = (edge, zoom, signal) =>
    getJson(`${path}/curves/${edge}`, { query: { first_cycle: zoom?.[0], last_cycle: zoom?.[1] }, signal });
  const downloads = [
    download("report.json", "The whole report", `${path}/result`),
    download("report.html", "This view as a page that stands alone", `${path}/page`),
    ...formats.map(({ name, summary }) => download(name, summary, `${path}/exports/${name}`)),
  ];
  return html`<${Result} report=${report} loadPlot=${job.artifacts.includes("curves.json") && loadPlot} downloads=${downloads} />`;
}

function Cosimulated({ job }) {
  const path = jobPath(job.id);
  const { value, problem } = useLoaded((signal) => getJson(`${path}/result`, { signal }), []);
  const downloads = job.artifacts.map((name) => download(name, "", `${path}/artifacts/${encodeURIComponent(name)}`));
  return html`
    <${Problem} problem=${problem} />
    ${value && html`<${Cosimulation} report=${value} />`}
    <${Downloads} downloads=${downloads} />
  `;
}

function Log({ job }) {
  const { value, problem } = useLoaded(
    async (signal) => (await request(`${jobPath(job.id)}/log`, { signal })).text(),
    [job.state],
  );
  return html`<pre class="log" tabindex="0" aria-label="Log">${problem?.cause ?? (value || "The log is empty.")}</pre>`;
}

function LogSection({ job }) {
  const [open, setOpen] = useState(job.state === "failed");
  return html`
    <details class="card" open=${open} onToggle=${(event) => setOpen(event.target.open)}>
      <summary>Log</summary>
      ${open && html`<${Log} job=${job} />`}
    </details>
  `;
}

/** `onRepeat(draft)` takes the job's upload and options back to the form. */
export function Job({ id, onRepeat }) {
  const path = jobPath(id);
  const { value: job, problem } = usePolled(
    (last, signal) => getJson(path, { query: last && { wait: LONG_POLL_SECONDS, revision: last.revision }, signal }),
    (last) => (isActive(last) ? 300 : null),
    [id],
  );
  const action = useAction();
  const result = useMemo(
    () => job?.state === "succeeded" && html`<${job.kind === "cosim" ? Cosimulated : Finished} job=${job} />`,
    [job],
  );
  useEffect(() => {
    if (job) document.title = `${job.name} · fifofit`;
    return () => (document.title = "fifofit");
  }, [job?.name]);
  if (!job) return html`<${Problem} problem=${problem} />`;

  const cancel = () => request(`${path}/cancel`, { method: "POST" });
  async function repeat() {
    const file = await getFile(`${path}/design`, job.name);
    onRepeat({ entries: [{ path: file.name, file }], name: job.name, kind: job.kind, options: job.options });
  }
  async function remove() {
    if (!confirm(`Delete ${job.name}, with its upload and its result?`)) return;
    await request(path, { method: "DELETE" });
    location.hash = "#/";
  }
  const button = (label, act, look) => html`<button class=${look} disabled=${action.busy} onClick=${() => action.run(act)}>${label}</button>`;

  return html`
    <header class="title">
      <h1>${job.name}</h1>
      <span role="status"><${StateBadge} job=${job} /></span>
      <span class="muted">
        ${TASKS[job.kind]} · ${moment(job.created_at)}${job.started_at && html` · <${Elapsed} job=${job} />`}
      </span>
      <div class="buttons">
        ${isActive(job)
          ? button("Cancel", cancel)
          : [job.kind !== "cosim" && button("Change options", repeat, job.error?.fault === "design" ? "primary" : ""), button("Delete", remove)]}
      </div>
    </header>
    <${Problem} problem=${problem ?? action.problem} />
    ${isActive(job) && html`<${Running} job=${job} />`}
    ${job.state === "failed" && html`<${Problem} problem=${job.error} />`}
    ${job.state === "cancelled" && html`<p class="card nothing">This job was cancelled before it had a result.</p>`}
    ${result}
    ${!isActive(job) && html`<${LogSection} job=${job} />`}
  `;
}
