// The view of a cosimulation's report: what the unsliced RTL did, beside the prediction.

import { html } from "./vendor/preact.min.js";
import { Tile, Warnings } from "./findings.js";
import { count, depth, number, verdictOf } from "./format.js";
import { Table } from "./table.js";
import { Badge } from "./widgets.js";

const REFERENCES = { expected: "with the expected data", "large-fifos": "with a run on large FIFOs" };
const COLUMNS = [
  { title: "From", text: true, value: (edge) => edge.source },
  { title: "To", minor: 1, text: true, value: (edge) => edge.target },
  { title: "Depth", value: (edge) => edge.depth, show: depth },
  { title: "Peak", value: (edge) => edge.peak_words },
  { title: "Predicted peak", value: (edge) => edge.predicted_peak_words },
];

export function Cosimulation({ report }) {
  const verdict = verdictOf(report.verdict);
  const against = Object.values(report.data_checked_against);
  const references = [...new Set(against)].map((each) => REFERENCES[each]).join("; ");
  const cycles = (name, measured, predicted) => html`
    <${Tile} name=${name} note="Predicted: ${predicted == null ? verdictOf(report.predicted_verdict).label : number(predicted)}">
      ${measured == null ? "None" : html`${number(measured)} <small>cycles</small>`}
    <//>
  `;
  return html`
    <dl class="tiles">
      <${Tile} name="Verdict" tone=${verdict.tone} note="${count(report.frames_run, "frame")} run">${verdict.label}<//>
      ${cycles("Interval", report.interval_cycles, report.predicted_interval_cycles)}
      ${cycles("Latency", report.latency_cycles, report.predicted_latency_cycles)}
      <${Tile} name="Data compared" note=${references}>${against.length ? count(against.length, "output") : "None"}<//>
    </dl>
    ${report.failures.map(
      ({ kind, place, message, with_stalls: stalls }) => html`
        <p class="notice bad">
          <${Badge} tone="bad">${verdictOf(kind).label}${stalls && ", with stalls"}<//> <code>${place}</code> ${message}
        </p>
      `,
    )}
    <${Warnings} warnings=${report.warnings} />
    <section class="card">
      <header><h2>${count(report.edges.length, "edge")}</h2></header>
      <${Table} label="Edges" columns=${COLUMNS} rows=${report.edges} />
    </section>
  `;
}
