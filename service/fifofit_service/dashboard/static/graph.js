// The dataflow graph, top to bottom, with a depth on each edge.

import { Graph, layout } from "./vendor/dagre.min.js";
import { html, useEffect, useLayoutEffect, useMemo, useRef, useState } from "./vendor/preact.min.js";
import { count, depth, edgeName, sameEdge } from "./format.js";
import { walkItems } from "./widgets.js";

const CHARACTER_PX = 7.3; // of the 12px monospaced font that the labels are set in
const LONGEST_LABEL = 36;
const LABEL_HEIGHT_PX = 22;
const SMALLEST_FIT = 0.6;

const widthOf = (text) => text.length * CHARACTER_PX + 18;

// Generated names differ at their ends, so the middle goes.
const shorten = (name) =>
  name.length <= LONGEST_LABEL ? name : `${name.slice(0, 20)}…${name.slice(-15)}`;

function arrange(report) {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ nodesep: 24, edgesep: 16, ranksep: 30, marginx: 16, marginy: 16 });
  const boxes = new Map();

  function addBox(key, name, note, kind) {
    const label = shorten(name);
    const width = Math.max(widthOf(label), widthOf(note) * 0.92, 64);
    const box = { id: String(boxes.size), name, label, note, kind, width, height: note ? 42 : 26 };
    boxes.set(key, box);
    graph.setNode(box.id, box);
    return box;
  }

  // Both a node's name and a port's may hold dots.
  function boxOf(end) {
    for (let dot = end.lastIndexOf("."); dot > 0; dot = end.lastIndexOf(".", dot - 1)) {
      const box = boxes.get(`node ${end.slice(0, dot)}`);
      if (box) return box;
    }
    return boxes.get(`port ${end}`) ?? addBox(`port ${end}`, end, "", "port");
  }

  for (const { name, interval_cycles: cycles, data_dependent: varies } of report.nodes) {
    const slowest = name === report.slowest_node;
    const note = [count(cycles, "cycle"), slowest && "slowest", varies && "varies with data"];
    addBox(`node ${name}`, name, note.filter(Boolean).join(" · "), slowest ? "slowest" : "");
  }
  const links = report.edges.map((edge, index) => {
    const state = report.deadlock?.ring.find((wait) => sameEdge(wait, edge))?.state ?? "";
    const was = edge.depth === edge.current_depth ? "" : `${depth(edge.current_depth)} → `;
    const label = `${was}${depth(edge.depth)} ${state}`.trim();
    const link = { edge, label, state, width: widthOf(label), height: LABEL_HEIGHT_PX, labelpos: "c" };
    graph.setEdge(boxOf(edge.source).id, boxOf(edge.target).id, link, String(index));
    return link;
  });
  layout(graph);
  const { width, height } = graph.graph();
  return { width, height, boxes: [...boxes.values()], links };
}

/** A line through `points` with rounded corners. */
function pathThrough(points) {
  const at = ({ x, y }) => `${x} ${y}`;
  const halfway = (a, b) => at({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
  const bends = points
    .slice(1, -1)
    .map((bend, i) => `L${halfway(points[i], bend)}Q${at(bend)} ${halfway(bend, points[i + 2])}`);
  return `M${at(points[0])}${bends.join("")}L${at(points.at(-1))}`;
}

const Box = ({ box: { x, y, width, height, name, label, note, kind } }) => html`
  <g class="box ${kind}" transform="translate(${x} ${y})">
    <title>${name}</title>
    <rect x=${-width / 2} y=${-height / 2} width=${width} height=${height} rx=${note ? 6 : 13} />
    <text y=${note ? -7 : 0}>${label}</text>
    ${note && html`<text class="note" y="9">${note}</text>`}
  </g>
`;

function Link({ link: { x, y, width, height, points, edge, label, state }, chosen, choose }) {
  const path = pathThrough(points);
  function onKeyDown(event) {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    choose();
  }
  return html`
    <g class="link ${state} ${chosen ? "chosen" : ""}" onClick=${choose}>
      <path class="reach" d=${path} />
      <path class="line" d=${path} marker-end="url(#arrow)" />
      <g
        data-item
        role="button"
        tabindex=${chosen ? 0 : -1}
        aria-pressed=${chosen}
        aria-label="${edgeName(edge)}, depth ${label}"
        transform="translate(${x} ${y})"
        onKeyDown=${onKeyDown}
      >
        <rect x=${-width / 2} y=${-height / 2} width=${width} height=${height} rx="11" />
        <text>${label}</text>
      </g>
    </g>
  `;
}

export function Dataflow({ report, chosen, onChoose }) {
  const drawing = useMemo(() => arrange(report), [report]);
  const boxes = useMemo(() => drawing.boxes.map((box) => html`<${Box} box=${box} />`), [drawing]);
  const [scale, setScale] = useState(1);
  const frame = useRef();
  const fit = () => Math.min(1, frame.current.clientWidth / drawing.width);

  useLayoutEffect(() => setScale(Math.max(fit(), SMALLEST_FIT)), [drawing]);
  useEffect(() => {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = frame.current;
    const [x, y] = [drawing.links[chosen].x * scale, drawing.links[chosen].y * scale];
    const seen = (at, from, length) => at > from + 40 && at < from + length - 40;
    if (!seen(x, scrollLeft, clientWidth) || !seen(y, scrollTop, clientHeight)) {
      frame.current.scrollTo(x - clientWidth / 2, y - clientHeight / 2);
    }
  }, [drawing, chosen, scale]);

  return html`
    <section class="card dataflow">
      <header>
        <h2>Dataflow</h2>
        <div class="buttons" role="group" aria-label="Graph zoom">
          <button aria-label="Zoom out" disabled=${scale < 0.05} onClick=${() => setScale(scale / 1.4)}>−</button>
          <button aria-label="Zoom in" disabled=${scale > 2} onClick=${() => setScale(scale * 1.4)}>+</button>
          <button onClick=${() => setScale(fit())}>Fit width</button>
        </div>
      </header>
      <div class="frame" ref=${frame}>
        <svg
          role="group"
          aria-label="Edges; the arrow keys move between them"
          width=${drawing.width * scale}
          height=${drawing.height * scale}
          viewBox="0 0 ${drawing.width} ${drawing.height}"
          onKeyDown=${walkItems}
        >
          <marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="8" markerHeight="8"
            markerUnits="userSpaceOnUse" orient="auto">
            <path d="M0 0L8 4L0 8z" />
          </marker>
          ${drawing.links.map(
            (link, index) =>
              html`<${Link} link=${link} chosen=${index === chosen} choose=${() => onChoose(index)} />`,
          )}
          <g>${boxes}</g>
        </svg>
      </div>
    </section>
  `;
}
