// The branch that an edge waits for: how far each of its nodes reads ahead, and the curves of the farthest.

import { html, useMemo } from "./vendor/preact.min.js";
import { Chart } from "./chart.js";
import { count, number } from "./format.js";
import { endsOf } from "./layout.js";
import { Problem, useLoaded } from "./widgets.js";

const MOST_BARS = 10;

/** Returns the values at `wanted` cycles of the line through some samples. Both lists of cycles rise. */
function resampled(cycles, values, wanted) {
  let at = 0;
  return wanted.map((cycle) => {
    while (cycles[at + 1] <= cycle) at++;
    if (at === cycles.length - 1) return values[at];
    return values[at] + ((values[at + 1] - values[at]) * (cycle - cycles[at])) / (cycles[at + 1] - cycles[at]);
  });
}

function Intake({ report, node, words, edges, loadPlot }) {
  const { value, problem, retry } = useLoaded((signal) => Promise.all(edges.map((edge) => loadPlot(edge, null, signal))), []);
  if (!value) return html`<${Problem} problem=${problem} retry=${retry} />`;
  const [input, output] = value;
  const [takes, gives] = edges.map((edge) => report.edges[edge].words_per_frame);
  const cycles = output.cycles;
  const taken = resampled(input.cycles, input.unshifted_reads, cycles).map((each) => Math.min(Math.round(each), takes));
  const given = output.writes.map((each) => Math.min(Math.round((each * takes) / gives), takes));
  const gap = (at) => taken[at] - given[at];
  const widest = [...cycles.keys()].reduce((best, at) => (gap(at) > gap(best) ? at : best));
  const last = cycles[given.indexOf(given.at(-1))];
  return html`
    <${Chart}
      label="Words that ${node} takes and gives"
      height=${170}
      x=${{ label: "Cycle", values: cycles, range: [0, Math.max(1, last * 1.03)] }}
      y=${{ label: "Words", range: [0, takes * 1.05] }}
      lines=${[
        { label: `Taken by ${node}`, values: taken, colour: "reads" },
        { label: takes === gives ? "Given" : `Given, × ${number(takes / gives)}`, values: given, colour: "writes" },
      ]}
      marks=${[{ from: [cycles[widest], given[widest]], to: [cycles[widest], taken[widest]], text: `${count(words, "word")} ahead` }]}
      keys=${[value]}
    />
  `;
}

export function Branch({ report, reason: { nodes, ahead_words: words }, loadPlot }) {
  const ranked = [...words.keys()].sort((a, b) => words[b] - words[a]);
  const [farthest] = ranked;
  const sides = useMemo(() => {
    const ends = endsOf(report);
    return [1, 0].map((side) => [...ends.keys()].filter((edge) => ends[edge][side].name === nodes[farthest]));
  }, [nodes]);
  const bar = (at) => html`
    <li>
      <span class="name">${nodes[at]}</span>
      <svg aria-hidden="true"><rect width="${(100 * words[at]) / (words[farthest] || 1)}%" height="100%" rx="2" /></svg>
      <span>${number(words[at])}</span>
    </li>
  `;
  return html`
    <h3>The other branch <small>how far each node, unstalled, reads ahead of its output</small></h3>
    ${nodes.length > 1 &&
    html`<ul class="bars" aria-label="The other branch">${ranked.slice(0, MOST_BARS).sort((a, b) => a - b).map(bar)}</ul>`}
    ${sides.every((edges) => edges.length === 1) &&
    html`<${Intake} report=${report} node=${nodes[farthest]} words=${words[farthest]} edges=${sides.flat()} loadPlot=${loadPlot} />`}
  `;
}
