// One edge: its figures, its accumulated curves, and its occupancy.

import { html, useEffect, useMemo, useRef, useState } from "./vendor/preact.min.js";
import { Branch } from "./branch.js";
import { Chart, stepped } from "./chart.js";
import { TrialInput, settingOf } from "./choices.js";
import { Why } from "./findings.js";
import { count, depth, edgeName, number, verdictOf } from "./format.js";
import { Problem, useLoaded } from "./widgets.js";

const NARROWEST_CYCLES = 8;

/** The most words that the edge's FIFOs hold. */
const roomOf = (edge) => edge.capacity_words || edge.depth;

function Figures({ edge, setting, trial }) {
  const less = edge.one_step_less;
  const figures = [
    ["Depth", depth(edge.depth), edge.depth !== edge.current_depth && `was ${depth(edge.current_depth)}`],
    ["Width", count(edge.width_bits, "bit")],
    ["Frame", count(edge.words_per_frame, "word")],
    edge.parts.length > 1 && ["Built as", edge.parts.map(number).join(" + ")],
    roomOf(edge) !== edge.depth && ["Holds", count(roomOf(edge), "word")],
    less && [
      `At depth ${depth(less.depth)}`,
      verdictOf(less.verdict).label,
      less.interval_cycles != null &&
        `interval ${number(less.interval_cycles)}, latency ${number(less.latency_cycles)}`,
    ],
  ];
  return html`
    <dl class="figures">
      ${figures.filter(Boolean).map(
        ([name, value, note]) => html`
          <div><dt>${name}</dt><dd>${value}${note && html` <small>${note}</small>`}</dd></div>
        `,
      )}
      ${setting
        ? html`<div><dt>Set by</dt><dd class="name">${setting.parameter}</dd></div>`
        : html`<div><dt>Try another depth</dt><dd><${TrialInput} entry=${edge} label="Try another depth" trial=${trial} /></dd></div>`}
    </dl>
  `;
}

function Accumulated({ edge, plot, range, onZoom }) {
  const { cycles, writes, reads, peak_cycle: peakCycle, peak_words: peakWords } = plot;
  const shift = edge.phase_shift_cycles;
  const first = Math.max(0, cycles.findLastIndex((cycle) => cycle <= range[0]));
  const last = Math.max(first, cycles.findLastIndex((cycle) => cycle <= range[1]));
  const [low, high] = [Math.min(reads[first], writes[first]), Math.max(reads[last], writes[last])];
  const peak = cycles.indexOf(peakCycle);

  // The shift is drawn between the two read curves, at a sample where the unshifted one has risen.
  const level = low + (high - low) / 4;
  const rise = plot.unshifted_reads.findIndex((words) => words > level);
  const [riseCycle, riseWords] = rise < 0 ? [0, 0] : [cycles[rise], plot.unshifted_reads[rise]];
  const marks = [
    {
      from: [riseCycle, riseWords],
      to: [riseCycle + shift, riseWords],
      text: `shift ${count(shift, "cycle")}`,
    },
    peakWords > 0 && {
      from: [peakCycle, reads[peak]],
      to: [peakCycle, writes[peak]],
      text: `widest gap ${count(peakWords, "word")}`,
    },
  ];
  const paths = last - first < 400 && cycles[last] - cycles[first] === last - first ? stepped : undefined;
  const room = roomOf(edge);
  const lines = [
    { label: "Written", values: writes, colour: "writes", width: 2.5 },
    { label: "Read, shifted", values: reads, colour: "reads" },
    shift > 0 && { label: "Unshifted", values: plot.unshifted_reads, colour: "muted", width: 1, dash: [2, 3] },
    room > 0 && {
      label: `Full at depth ${number(edge.depth)}`,
      values: reads.map((words) => words + room),
      colour: "limit",
      width: 1.25,
      dash: [6, 4],
    },
  ];
  const span = Math.max(high - low, 1);
  return html`
    <${Chart}
      label="Accumulated writes and reads of ${edgeName(edge)}"
      height=${250}
      x=${{ label: "Cycle", values: cycles, range }}
      y=${{ label: "Words", range: [low, high + Math.min(room, span / 2) + span / 20] }}
      lines=${lines.filter(Boolean).map((line) => ({ ...line, ...(paths && { paths }) }))}
      marks=${marks.filter(Boolean)}
      onZoom=${onZoom}
      keys=${[plot, ...range]}
    />
  `;
}

function Occupancy({ edge, occupancy, missedCycle }) {
  const { bucket_cycles: bucket, low_words: lows, high_words: highs } = occupancy;
  const closed = (values) => [...values, values.at(-1)]; // so that the last step has its width
  const cycles = closed(highs).map((_, index) => index * bucket);
  const most = Math.max(...highs);
  const room = roomOf(edge);
  const top = Math.max(most, Math.min(room, 4 * most), 1);
  const missed = missedCycle != null && missedCycle <= cycles.at(-1) && `a word is missed in cycle ${number(missedCycle)}`;
  const lines = [
    { label: bucket > 1 ? "Most" : "Held", values: closed(highs), colour: "writes", filled: true },
    bucket > 1 && { label: "Fewest", values: closed(lows), colour: "reads", width: 1 },
    { label: "Full", values: cycles.map(() => room), colour: "limit", width: 1.25, dash: [6, 4] },
  ];
  return html`
    <h3>Occupancy <small>whole design at these depths · at most ${number(most)} of ${count(room, "word")}</small></h3>
    <${Chart}
      label="Occupancy of ${edgeName(edge)}${missed ? `: ${missed}` : ""}"
      height=${140}
      x=${{ label: "Cycle", values: cycles, range: [0, cycles.at(-1)] }}
      y=${{ label: "Words", range: [0, top * 1.1] }}
      lines=${lines.filter(Boolean).map((line) => ({ ...line, paths: stepped }))}
      marks=${missed ? [{ from: [missedCycle, 0], to: [missedCycle, top], text: missed }] : []}
      keys=${[occupancy]}
    />
  `;
}

function Plots({ report, edge, index, loadPlot }) {
  const [zoom, setZoom] = useState(null);
  const { value, problem, retry } = useLoaded(
    async (signal) => ({ plot: await loadPlot(index, zoom, signal), zoom }),
    [zoom],
  );
  if (problem) return html`<${Problem} problem=${problem} retry=${retry} />`;
  if (!value) return html`<p class="muted plots">Loading the curves…</p>`;

  const { plot } = value;
  const end = Math.max(plot.cycles.at(-1), 1);
  const range = value.zoom ? [value.zoom[0], Math.min(value.zoom[1], end)] : [0, end];
  const span = range[1] - range[0];
  function zoomTo([from, to]) {
    const first = Math.max(0, Math.min(Math.floor(from), end - NARROWEST_CYCLES));
    setZoom([first, Math.max(Math.ceil(to), first + NARROWEST_CYCLES)]);
  }
  const around = (cycle, width) => () => zoomTo([cycle - width / 2, cycle + width / 2]);
  const occupancy = edge.depth > 0 && plot.occupancy?.high_words.length > 0 && html`<${Occupancy} edge=${edge} occupancy=${plot.occupancy} missedCycle=${report.violation?.cycle} />`;
  const curves = html`
    <header>
      <h3>Accumulated words <small>each node unstalled · phase shift ${count(edge.phase_shift_cycles, "cycle")}, depth ${number(edge.phase_shift_depth)}</small></h3>
      ${!plot.fixed &&
      html`<div class="buttons" role="group" aria-label="Curve zoom" title="Or drag across the plot">
        <button aria-label="Zoom out" disabled=${!zoom} onClick=${around(range[0] + span / 2, span * 4)}>−</button>
        <button aria-label="Zoom in on the widest gap" onClick=${around(plot.peak_cycle, span / 4)}>+</button>
        <button disabled=${!zoom} onClick=${() => setZoom(null)}>Reset</button>
      </div>`}
    </header>
    <${Accumulated} edge=${edge} plot=${plot} range=${range} onZoom=${!plot.fixed && zoomTo} />
  `;
  // An edge's own two nodes say little of a wait for another branch, so their curves then come last.
  if (!edge.reason?.ahead_words?.length) return html`<div class="plots">${curves}${occupancy}</div>`;
  return html`
    <div class="plots">
      <${Branch} report=${report} reason=${edge.reason} loadPlot=${loadPlot} />
      ${occupancy}
      <details><summary>Curves of its own two nodes</summary>${curves}</details>
    </div>
  `;
}

/** `loadPlot(index, [first, last] or null, signal)` gives an EdgePlot. Without it, no plots. */
export function EdgeDetail({ report, chosen, link, isLinked, trial, onChoose, loadPlot }) {
  const edge = report.edges[chosen];
  const card = useRef();
  const options = useMemo(() => report.edges.map((each, index) => html`<option value=${index}>${edgeName(each)}</option>`), [report]);
  useEffect(() => {
    if (isLinked) card.current.scrollIntoView({ block: "nearest" });
  }, []);
  return html`
    <section class="card edge" id="edge" ref=${card}>
      <header>
        <h2 id="edge-title">Edge</h2>
        <select aria-labelledby="edge-title" value=${chosen} onChange=${(event) => onChoose(Number(event.target.value))}>${options}</select>
        <a href=${link} aria-label="Link to this edge">Link</a>
      </header>
      <${Why} reason=${edge.reason} />
      <${Figures} key="${chosen} ${trial.round}" edge=${edge} setting=${settingOf(report, edge)} trial=${trial} />
      ${loadPlot
        ? html`<${Plots} key=${chosen} report=${report} edge=${edge} index=${chosen} loadPlot=${loadPlot} />`
        : html`<p class="muted">This result has no curves.</p>`}
    </section>
  `;
}
