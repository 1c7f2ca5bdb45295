// The entry point of the page that `--html` writes. Its data is in the page itself.

import { html, render } from "./vendor/preact.min.js";
import { Result } from "./result.js";
import { Logo } from "./widgets.js";
import { zoomed } from "./zoom.js";

const { report, plots, runs, timeline, exports } = JSON.parse(document.getElementById("data").textContent);

const loadable = ({ base64, ...file }) => ({
  ...file,
  load: () => new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]),
});
const whole = () => new Blob([`${JSON.stringify(report, null, 2)}\n`]);

async function plot(index, zoom) {
  if (!runs[index]) return { ...plots[index], fixed: true };
  return zoom ? zoomed(plots[index], runs[index], zoom) : plots[index];
}

const source = {
  name: report.top || "design",
  files: [{ name: "report.json", summary: "The whole report", file_name: "report.json", load: whole }],
  async exports(point) {
    const { formats, refused } = exports[point ?? "report"];
    return { formats: formats.map(loadable), refused };
  },
  plot: plots && plot,
  timeline: async () => timeline,
};

render(
  html`
    <header class="bar"><div><span class="brand"><${Logo} /></span></div></header>
    <main>
      <header class="title"><h1>${report.top}</h1></header>
      <${Result} report=${report} source=${source} />
    </main>
  `,
  document.getElementById("app"),
);
document.getElementById("plain").remove();
