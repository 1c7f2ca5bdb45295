// The view of one report, shared by the dashboard and the page that `--html` writes.

import { html, useMemo, useState } from "./vendor/preact.min.js";
import { Chart, stepped } from "./chart.js";
import { EdgeDetail } from "./edge.js";
import { Facts, Headline, Trouble } from "./findings.js";
import { bytes, count, depth, resources, sameEdge, verdictOf } from "./format.js";
import { Dataflow } from "./graph.js";
import { Table } from "./table.js";
import { Problem, saveFile, useAction } from "./widgets.js";

const bitsOf = (edge) => edge.depth * edge.width_bits;
const newDepth = (words, edge) =>
  html`<strong>${depth(words)}</strong>${edge.pinned && html` <small>pinned</small>`}`;

const EDGE_COLUMNS = [
  { title: "From", text: true, value: (edge) => edge.source },
  { title: "To", minor: true, text: true, value: (edge) => edge.target },
  { title: "Bits", minor: true, value: (edge) => edge.width_bits },
  { title: "Words a frame", minor: true, value: (edge) => edge.words_per_frame },
  { title: "Phase shift", minor: true, value: (edge) => edge.phase_shift_cycles },
  { title: "Old depth", minor: true, value: (edge) => edge.current_depth, show: depth },
  { title: "Depth", value: (edge) => edge.depth, show: newDepth },
  { title: "Bytes", value: (edge) => bytes(bitsOf(edge)) },
];
const NODE_COLUMNS = [
  { title: "Node", text: true, value: (node) => node.name },
  { title: "Module", text: true, value: (node) => node.module },
  { title: "Timing", text: true, value: (node) => (node.data_dependent ? "varies with data" : "fixed") },
  { title: "Cycles a frame", value: (node) => node.interval_cycles },
];
const FRONTIER_COLUMNS = [
  { title: "Verdict", text: true, value: (point) => verdictOf(point.verdict).label },
  { title: "Device", minor: true, text: true, value: (point) => resources(point.resources) },
  { title: "Interval", value: (point) => point.interval_cycles },
  { title: "Latency", value: (point) => point.latency_cycles },
  { title: "Bytes", value: (point) => bytes(point.total_bits) },
];

/** The edge to show first: the one to change, or else the one that stores the most. */
function mostTelling({ edges, cure, deadlock }) {
  const culprit = cure[0] ?? deadlock?.ring[0];
  if (culprit) return edges.findIndex((edge) => sameEdge(edge, culprit));
  return edges.reduce((best, edge, index) => (bitsOf(edge) > bitsOf(edges[best]) ? index : best), 0);
}

function Frontier({ frontier }) {
  const points = [...frontier].sort((a, b) => a.interval_cycles - b.interval_cycles);
  const intervals = points.map((point) => point.interval_cycles);
  const sizes = points.map((point) => bytes(point.total_bits));
  const margin = Math.max(1, (intervals.at(-1) - intervals[0]) / 25);
  return html`
    <section class="card">
      <header><h2>Storage against interval</h2></header>
      <div class="frontier">
        <${Chart}
          label="Least storage found for each interval"
          height=${240}
          x=${{ label: "Interval, cycles", values: intervals, range: [intervals[0] - margin, intervals.at(-1) + margin] }}
          y=${{ label: "Bytes", range: [0, Math.max(1, ...sizes) * 1.1] }}
          lines=${[{ label: "Bytes", values: sizes, colour: "writes", paths: stepped, points: { show: true, size: 7 } }]}
          keys=${[frontier]}
        />
        <${Table} label="Frontier" columns=${FRONTIER_COLUMNS} rows=${frontier} />
      </div>
    </section>
  `;
}

/** Each download is `{name, about, load()}`, and `load` gives a File. */
export function Downloads({ downloads }) {
  const { run, busy, problem } = useAction();
  const save = (load) => run(async () => saveFile(await load()));
  return html`
    <section class="card" aria-busy=${busy}>
      <header><h2>Downloads</h2></header>
      <ul class="downloads">
        ${downloads.map(
          ({ name, about, load }) => html`
            <li><button onClick=${() => save(load)}><span class="name">${name}</span> <small>${about}</small></button></li>
          `,
        )}
      </ul>
      <${Problem} problem=${problem} />
    </section>
  `;
}

export function Result({ report, loadPlot, downloads }) {
  const [chosen, choose] = useState(() => mostTelling(report));
  function reveal(index) {
    choose(index);
    document.getElementById("edge").scrollIntoView({ block: "nearest" });
  }
  const nodes = useMemo(
    () => html`<${Table} label="Nodes" columns=${NODE_COLUMNS} rows=${report.nodes} />`,
    [report],
  );
  return html`
    <${Headline} report=${report} />
    <${Trouble} report=${report} onChoose=${reveal} />
    <div class="explorer">
      <${Dataflow} report=${report} chosen=${chosen} onChoose=${choose} />
      <${EdgeDetail} report=${report} chosen=${chosen} onChoose=${choose} loadPlot=${loadPlot} />
    </div>
    <${Facts} report=${report} />
    <section class="card">
      <header><h2>${count(report.edges.length, "edge")}</h2></header>
      <${Table} label="Edges" columns=${EDGE_COLUMNS} rows=${report.edges} chosen=${chosen} onChoose=${reveal} />
    </section>
    ${report.frontier.length > 0 && html`<${Frontier} frontier=${report.frontier} />`}
    <${Downloads} downloads=${downloads} />
    <details class="card">
      <summary>${count(report.nodes.length, "node")}</summary>
      ${nodes}
    </details>
  `;
}
