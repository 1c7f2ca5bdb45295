// uPlot as a component that follows its width and the colour scheme.

import { html, useEffect, useRef } from "./vendor/preact.min.js";
import uPlot from "./vendor/uplot.min.js";
import { number, shortNumber } from "./format.js";

const FONT = "system-ui, sans-serif";
const WHOLE_STEPS = Array.from({ length: 16 }, (_, power) =>
  [1, 2, 5].map((digit) => digit * 10 ** power),
).flat();

export const stepped = uPlot.paths.stepped({ align: 1 });

const colourOf = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/** Short labels where they tell the ticks apart, and every digit where they do not. */
function tickLabels(_, ticks) {
  const short = ticks.map(shortNumber);
  const step = ticks[1] - ticks[0];
  return step * 1000 >= ticks.at(-1) ? short : ticks.map(number);
}

function axis(settings) {
  const line = { stroke: colourOf("line"), width: 1 };
  return {
    stroke: colourOf("muted"),
    font: `11px ${FONT}`,
    labelFont: `11px ${FONT}`,
    labelSize: 16,
    grid: line,
    ticks: { ...line, size: 4 },
    incrs: WHOLE_STEPS,
    values: tickLabels,
    ...settings,
  };
}

/**
 * `x` is `{label, values, range}`; `y` is `{label, range}`. Each of `lines` is a uPlot series with
 * its `values` and the name of its `colour`. `marks` are `{from, to, text}`, with ends as [x, y].
 * `onPick(index)` is told the sample nearest to a click. The chart is drawn again when `keys` change.
 */
export function Chart({ label, height, x, y, lines, marks = [], onZoom, onPick, keys }) {
  const frame = useRef();
  useEffect(() => {
    const size = () => ({ width: frame.current.clientWidth, height });
    const value = (_, at) => number(at);
    const widest = (labels) => Math.max(2, ...(labels ?? []).map((text) => text.length));
    const make = () =>
      new uPlot(
        {
          ...size(),
          padding: [12, 20, 0, 0],
          scales: { x: { time: false, range: () => x.range }, y: { range: () => y.range } },
          axes: [
            axis({ label: x.label, size: 26, space: 80 }),
            axis({ label: y.label, size: (_, labels) => 14 + 7 * widest(labels) }),
          ],
          series: [
            { label: x.label, value },
            ...lines.map(({ colour, filled, values, ...rest }) => ({
              stroke: colourOf(colour),
              fill: filled ? `${colourOf(colour)}40` : undefined,
              width: 1.75,
              points: { show: false },
              value,
              ...rest,
            })),
          ],
          cursor: { y: false, drag: { x: Boolean(onZoom), y: false, setScale: false, dist: 6 } },
          hooks: {
            ready: [(plot) => onPick && plot.over.addEventListener("click", (event) => onPick(plot.posToIdx(event.offsetX)))],
            draw: [(plot) => marks.forEach((mark) => drawMark(plot, mark))],
            setSelect: [
              (plot) => {
                const { left, width } = plot.select;
                if (width > 0) onZoom([left, left + width].map((at) => plot.posToVal(at, "x")));
              },
            ],
          },
        },
        [x.values, ...lines.map((line) => line.values)],
        frame.current,
      );

    let plot = make();
    const repaint = () => {
      plot.destroy();
      plot = make();
    };
    const resized = new ResizeObserver(() => frame.current && plot.setSize(size()));
    const scheme = matchMedia("(prefers-color-scheme: dark)");
    resized.observe(frame.current);
    scheme.addEventListener("change", repaint);
    return () => {
      scheme.removeEventListener("change", repaint);
      resized.disconnect();
      plot.destroy();
    };
  }, keys);
  return html`<figure class="chart ${onPick ? "pickable" : ""}" aria-label=${label} ref=${frame}></figure>`;
}

/** Draws a dimension line, as on a technical drawing, with its text beside it. */
function drawMark(plot, { from, to, text }) {
  const { ctx, bbox } = plot;
  const px = uPlot.pxRatio;
  const [[x0, y0], [x1, y1]] = [from, to].map(([x, y]) => [
    plot.valToPos(x, "x", true),
    plot.valToPos(y, "y", true),
  ]);
  if (x1 < bbox.left - 1 || x0 > bbox.left + bbox.width + 1) return;
  const upright = from[0] === to[0] && from[1] !== to[1];
  const [capX, capY] = upright ? [4 * px, 0] : [0, 4 * px];

  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left - 5 * px, 0, bbox.width + 10 * px, bbox.top + bbox.height + 5 * px);
  ctx.clip();
  ctx.beginPath();
  ctx.moveTo(x0, y0);
  ctx.lineTo(x1, y1);
  for (const [x, y] of [[x0, y0], [x1, y1]]) {
    ctx.moveTo(x - capX, y - capY);
    ctx.lineTo(x + capX, y + capY);
  }
  Object.assign(ctx, { strokeStyle: colourOf("text"), lineWidth: 1.5 * px });
  ctx.setLineDash([]);
  ctx.stroke();

  Object.assign(ctx, { font: `600 ${12 * px}px ${FONT}`, textAlign: "left", textBaseline: "middle" });
  const width = ctx.measureText(text).width;
  const clamp = (at, low, high) => Math.max(low, Math.min(at, high));
  // The curves rise to the right, so there is room above and left of them, and below and right.
  const [x, y] = upright ? [x0 - width - 8 * px, Math.min(y0, y1) - 10 * px] : [x1 + 10 * px, y1 + 8 * px];
  const left = clamp(x, bbox.left + 6 * px, bbox.left + bbox.width - width);
  const middle = clamp(y, 8 * px, bbox.top + bbox.height - 10 * px);
  Object.assign(ctx, { strokeStyle: colourOf("card"), lineWidth: 5 * px, lineJoin: "round" });
  ctx.strokeText(text, left, middle);
  ctx.fillStyle = colourOf("text");
  ctx.fillText(text, left, middle);
  ctx.restore();
}
