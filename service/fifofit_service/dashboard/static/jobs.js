// The list of jobs, newest first.

import { html, useState } from "./vendor/preact.min.js";
import { getJson, jobLink, jobPath, request, usePolled } from "./api.js";
import { bytes, moment, number } from "./format.js";
import { Elapsed, ProgressBar, STATES, StateBadge, TASKS, isActive } from "./state.js";
import { Problem, useAction } from "./widgets.js";

const PAGE_JOBS = 50;

async function loadPages(pages, state, signal) {
  const jobs = [];
  let cursor;
  for (let page = 0; page < pages && cursor !== null; page++) {
    const answer = await getJson("v1/jobs", { query: { limit: PAGE_JOBS, state, cursor }, signal });
    jobs.push(...answer.jobs);
    cursor = answer.next_cursor ?? null;
  }
  return { jobs, more: cursor !== null };
}

function Outcome({ job }) {
  if (isActive(job)) return html`<${ProgressBar} job=${job} />`;
  if (job.error) return html`<span class="muted" title=${job.error.cause}>${job.error.cause}</span>`;
  if (job.summary?.total_bits == null) return null;
  const { interval_cycles: interval, total_bits: after, current_total_bits: before } = job.summary;
  return html`
    ${before !== after && html`<span class="muted">${number(bytes(before))} → </span>`}
    ${number(bytes(after))} bytes
    ${interval != null && html`<span class="muted"> · interval ${number(interval)}</span>`}
  `;
}

const Row = ({ job, onCancel }) => html`
  <li>
    <span class="job-name"><a href=${jobLink(job.id)}>${job.name}</a> <small>${TASKS[job.kind]}</small></span>
    <span class="job-state"><${StateBadge} job=${job} /></span>
    <span class="job-outcome"><${Outcome} job=${job} /></span>
    <time class="muted" datetime=${job.created_at}>${moment(job.created_at)}</time>
    <span class="job-end muted">
      ${isActive(job)
        ? html`<button aria-label="Cancel ${job.name}" onClick=${onCancel}>Cancel</button>`
        : html`<${Elapsed} job=${job} />`}
    </span>
  </li>
`;

export function Jobs() {
  const [state, setState] = useState("");
  const [search, setSearch] = useState("");
  const [pages, setPages] = useState(1);
  const action = useAction();
  const { value, problem } = usePolled(
    (_, signal) => loadPages(pages, state, signal),
    ({ jobs }) => (jobs.some(isActive) ? 1000 : 3000),
    [pages, state, action.busy],
  );
  const wanted = search.trim().toLowerCase();
  const shown = value?.jobs.filter((job) => `${job.name} ${job.id}`.toLowerCase().includes(wanted));
  const cancel = (job) => action.run(() => request(`${jobPath(job.id)}/cancel`, { method: "POST" }));
  const filtered = Boolean(state || wanted);
  const nothing = value?.more ? "None of the latest jobs matches." : "No job matches.";

  return html`
    <section class="card">
      <header>
        <h2>Jobs</h2>
        ${(filtered || search || value?.jobs.length > 0) &&
        html`
          <div class="buttons filters">
            <input type="search" placeholder="Filter by name" aria-label="Filter by name"
              value=${search} onInput=${(event) => setSearch(event.target.value)} />
            <select aria-label="Filter by state" value=${state} onChange=${(event) => setState(event.target.value)}>
              <option value="">All states</option>
              ${Object.entries(STATES).map(([key, { label }]) => html`<option value=${key}>${label}</option>`)}
            </select>
          </div>
        `}
      </header>
      <${Problem} problem=${problem ?? action.problem} />
      ${shown?.length === 0 &&
      html`<p class="nothing">${filtered ? nothing : "No jobs yet. Drop a design above, or run an example."}</p>`}
      <ul class="jobs" aria-label="Jobs">
        ${shown?.map((job) => html`<${Row} key=${job.id} job=${job} onCancel=${() => cancel(job)} />`)}
      </ul>
      ${value?.more && html`<button onClick=${() => setPages(pages + 1)}>Show older jobs</button>`}
    </section>
  `;
}
