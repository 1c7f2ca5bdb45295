// Two results side by side, with what moved.

import { html } from "./vendor/preact.min.js";
import { getJson, jobLink, jobPath } from "./api.js";
import { depth, moment, number, verdictOf } from "./format.js";
import { optionTexts } from "./options.js";
import { StateBadge, TASKS } from "./state.js";
import { Table } from "./table.js";
import { Problem, useLoaded } from "./widgets.js";

const TONES = { better: "good", worse: "bad" };

export const compareLink = (before, after) => `#/compare/${before}/${after}`;
export const isComparable = (job) => job.state === "succeeded" && job.kind !== "cosim";

const signed = (value) => `${value > 0 ? "+" : ""}${number(value)}`;

function figureText(value, { name }) {
  if (name === "Verdict") return verdictOf(value).label;
  return typeof value === "string" ? html`<span class=${value.length > 8 ? "long" : ""}>${value}</span>` : number(value);
}

function change(_, { before, after, trend }) {
  if (!TONES[trend]) return trend === "same" ? html`<span class="muted">same</span>` : trend;
  const percent = before > 0 ? ` (${signed(Math.round((1000 * (after - before)) / before) / 10)}%)` : "";
  return html`<strong class="toned ${TONES[trend]}">${typeof before === "number" ? signed(after - before) + percent : trend}</strong>`;
}

const sides = (look, show) => [
  { title: "A", ...look, value: (row) => row.before, show },
  { title: "B", ...look, value: (row) => row.after, show },
];
const FIGURE_COLUMNS = [
  { title: "Figure", words: true, value: (row) => row.name },
  ...sides({ words: true }, figureText),
  { title: "Change", words: true, value: (row) => row.trend, show: change },
];
const OPTION_COLUMNS = [
  { title: "Option", text: true, value: (row) => row.name },
  ...sides({ text: true }, (text) => text ?? html`<span class="muted">not given</span>`),
];
const moveColumns = (title, show) => [
  { title, text: true, value: (row) => row.name, show: (name) => name.replace(">", " → ") },
  ...sides({}, (value) => (value == null ? "absent" : show(value))),
  { title: "Bytes", value: (row) => (row.after_bits - row.before_bits) / 8, show: signed },
  { title: "Why, in B", minor: 1, words: true, value: (row) => row.reason ?? "", show: (text) => html`<small class="prose">${text}</small>` },
];
const [SETTING_COLUMNS, EDGE_COLUMNS] = [moveColumns("Parameter", number), moveColumns("Edge", depth)];

function otherOptions(jobs) {
  const [before, after] = jobs.map((job) => new Map(optionTexts(job.options)));
  const rows = [...new Set([...before.keys(), ...after.keys()])].map((name) => ({ name, before: before.get(name), after: after.get(name) }));
  return rows.filter((row) => row.before !== row.after);
}

const Side = ({ letter, job }) => html`
  <div class="card">
    <h2>${letter}: <a href=${jobLink(job.id)}>${job.name}</a> <${StateBadge} job=${job} /></h2>
    <p class="muted">${TASKS[job.kind]} · ${moment(job.created_at)}</p>
  </div>
`;

const Moves = ({ noun, columns, rows, same }) =>
  rows.length + same > 0 &&
  html`
    <section class="card">
      <header><h2>${number(rows.length)} of ${number(rows.length + same)} ${noun} changed</h2></header>
      ${rows.length > 0 && html`<${Table} label="Changed ${noun}" columns=${columns} rows=${rows} />`}
    </section>
  `;

export function Compare({ ids: [before, after] }) {
  const paths = [`${jobPath(before)}/comparison/${after}`, jobPath(before), jobPath(after)];
  const { value, problem, retry } = useLoaded((signal) => Promise.all(paths.map((path) => getJson(path, { signal }))), []);
  if (!value) return problem ? html`<${Problem} problem=${problem} retry=${retry} />` : html`<p class="muted">Comparing…</p>`;
  const [found, ...jobs] = value;
  const options = otherOptions(jobs);
  return html`
    <header class="title">
      <h1>What moved from A to B</h1>
      <div class="buttons"><a href=${compareLink(after, before)}>Swap A and B</a></div>
    </header>
    <div class="pair">
      <${Side} letter="A" job=${jobs[0]} />
      <${Side} letter="B" job=${jobs[1]} />
    </div>
    <div class="pair">
      <section class="card">
        <header><h2>Figures</h2></header>
        <${Table} label="Figures" columns=${FIGURE_COLUMNS} rows=${found.figures} />
      </section>
      <section class="card">
        <header><h2>Options that differ</h2></header>
        ${options.length
          ? html`<${Table} label="Options" columns=${OPTION_COLUMNS} rows=${options} />`
          : html`<p class="muted">Both jobs were given the same options.</p>`}
      </section>
    </div>
    <${Moves} noun="parameters" columns=${SETTING_COLUMNS} rows=${found.settings} same=${found.same_settings} />
    <${Moves} noun="edges" columns=${EDGE_COLUMNS} rows=${found.edges} same=${found.same_edges} />
  `;
}
