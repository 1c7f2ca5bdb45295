// Places a report's nodes and edges, top to bottom.

import { Graph, layout } from "./vendor/dagre.min.js";
import { count, depth, edgeKey } from "./format.js";

const CHARACTER_PX = 7.3; // of the 12px monospaced font that the labels are set in
const LONGEST_LABEL = 36;
const LABEL_HEIGHT_PX = 22;
const MOST_EDGES = 900; // beyond which laying out takes many seconds
const NEAR_EDGES = 300;

const widthOf = (text) => text.length * CHARACTER_PX + 18;

// Generated names differ at their ends, so the middle goes.
const shorten = (name) =>
  name.length <= LONGEST_LABEL ? name : `${name.slice(0, 20)}…${name.slice(-15)}`;

/** Returns each edge's two ends as `{name, node}`, where a top-level port has no node. */
export function endsOf(report) {
  const nodes = new Map(report.nodes.map((node) => [node.name, { name: node.name, node }]));
  // Both a node's name and a port's may hold dots.
  function endOf(name) {
    for (let dot = name.lastIndexOf("."); dot > 0; dot = name.lastIndexOf(".", dot - 1)) {
      if (nodes.has(name.slice(0, dot))) return nodes.get(name.slice(0, dot));
    }
    return { name };
  }
  return report.edges.map((edge) => [endOf(edge.source), endOf(edge.target)]);
}

/** Returns the indices of the edges to draw: all, or in a very large graph those nearest to one. */
export function edgesAround(ends, index) {
  if (ends.length <= MOST_EDGES) return [...ends.keys()];
  const at = new Map(ends.flat().map((end) => [end, []]));
  ends.forEach((pair, edge) => pair.forEach((end) => at.get(end).push(edge)));
  const found = new Set([index]);
  for (const edge of found) {
    for (const next of ends[edge].flatMap((end) => at.get(end))) if (found.size < NEAR_EDGES) found.add(next);
  }
  return [...found].sort((a, b) => a - b);
}

/** Returns the size, the `boxes`, and the `links` as a Map by edge index. */
export function arrange(report, ends, indices) {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ nodesep: 24, edgesep: 16, ranksep: 30, marginx: 16, marginy: 16 });
  const boxes = new Map();

  function boxOf(end) {
    if (boxes.has(end)) return boxes.get(end);
    const { name, node } = end;
    const slowest = node && name === report.slowest_node;
    const notes = node ? [count(node.interval_cycles, "cycle"), slowest && "slowest", node.data_dependent && "varies with data"] : [];
    const [label, note] = [shorten(name), notes.filter(Boolean).join(" · ")];
    const width = Math.max(widthOf(label), widthOf(note) * 0.92, 64);
    const kind = slowest ? "slowest" : node ? "" : "port";
    const box = { id: `n${boxes.size}`, name, label, note, kind, width, height: note ? 42 : 26 };
    boxes.set(end, box);
    graph.setNode(box.id, box);
    return box;
  }

  const states = new Map(report.deadlock?.ring.map((wait) => [edgeKey(wait), wait.state]));
  const links = new Map();
  for (const index of indices) {
    const edge = report.edges[index];
    const state = states.get(edgeKey(edge)) ?? "";
    const was = edge.depth === edge.current_depth ? "" : `${depth(edge.current_depth)} → `;
    const label = `${was}${depth(edge.depth)} ${state}`.trim();
    const link = { edge, label, state, width: widthOf(label), height: LABEL_HEIGHT_PX, labelpos: "c" };
    graph.setEdge(...ends[index].map((end) => boxOf(end).id), link, String(index));
    links.set(index, link);
  }
  layout(graph);
  const { width, height } = graph.graph();
  return { width, height, boxes: [...boxes.values()], links };
}
