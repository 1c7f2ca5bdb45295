// The entry point of the page that `--html` writes. Its data is in the page itself.

import { html, render } from "./vendor/preact.min.js";
import { Result } from "./result.js";
import { Logo } from "./widgets.js";

const { report, plots, files } = JSON.parse(document.getElementById("data").textContent);

const downloads = files.map(({ name, about, file_name: fileName, base64 }) => ({
  name,
  about,
  load: () => new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], fileName),
}));

render(
  html`
    <header class="bar"><div><span class="brand"><${Logo} /></span></div></header>
    <main>
      <header class="title"><h1>${report.top}</h1></header>
      <${Result} report=${report} loadPlot=${plots && (async (index) => plots[index])} downloads=${downloads} />
    </main>
  `,
  document.getElementById("app"),
);
document.getElementById("plain").remove();
