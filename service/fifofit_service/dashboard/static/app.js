// The dashboard's entry point: the frame, its three pages, and signing in.

import { html, render, useState } from "./vendor/preact.min.js";
import { token } from "./api.js";
import { Compare } from "./compare.js";
import { Job } from "./job.js";
import { Jobs } from "./jobs.js";
import { useOptions } from "./options.js";
import { Submit } from "./submit.js";
import { Logo, Problem, useWindowEvent } from "./widgets.js";

function SignIn({ onToken }) {
  function onSubmit(event) {
    event.preventDefault();
    onToken(new FormData(event.target).get("token").trim());
  }
  return html`
    <form class="card sign-in" onSubmit=${onSubmit}>
      <h1>Sign in</h1>
      <p class="muted">This service needs a token. Only this browser tab keeps it.</p>
      <label>Token <input name="token" type="password" required pattern="\\s*[!-~]+\\s*" autofocus /></label>
      <div><button class="primary">Sign in</button></div>
      <${Problem} problem=${token.get() && { cause: "The service does not know that token." }} />
    </form>
  `;
}

const routeOf = (hash) => hash.split("?")[0];

/** All that a user has typed or chosen lives in here, and so goes when they sign out. */
function Pages({ route }) {
  const [draft, setDraft] = useState(null);
  const { value: known, problem, retry } = useOptions();
  useWindowEvent("hashchange", () => location.hash !== "#/" && setDraft(null));
  function repeat(earlier) {
    setDraft(earlier);
    location.hash = "#/";
  }

  if (!known) return html`<${Problem} problem=${problem} retry=${retry} />`;
  const [, id] = /^#\/jobs\/([\w-]+)$/.exec(route) ?? [];
  const [, ...pair] = /^#\/compare\/([\w-]+)\/([\w-]+)$/.exec(route) ?? [];
  if (id) return html`<${Job} key=${id} id=${id} known=${known} onRepeat=${repeat} />`;
  if (pair.length) return html`<${Compare} key=${route} ids=${pair} />`;
  return html`<${Submit} draft=${draft} known=${known} /><${Jobs} />`;
}

function App() {
  const [route, setRoute] = useState(routeOf(location.hash));
  const [locked, setLocked] = useState(false);

  useWindowEvent("unauthorised", () => setLocked(true));
  useWindowEvent("hashchange", () => {
    if (routeOf(location.hash) !== route) scrollTo(0, 0);
    setRoute(routeOf(location.hash));
  });
  function switchToken(value) {
    token.set(value);
    setLocked(!value);
    if (!value) location.hash = "#/";
  }

  return html`
    <header class="bar">
      <div>
        <a class="brand" href="#/"><${Logo} /></a>
        ${route.length > 2 && !locked && html`<a href="#/">All jobs</a>`}
        ${token.get() && !locked && html`<button class="text" onClick=${() => switchToken(null)}>Sign out</button>`}
      </div>
    </header>
    <main>${locked ? html`<${SignIn} onToken=${switchToken} />` : html`<${Pages} route=${route} />`}</main>
  `;
}

render(html`<${App} />`, document.getElementById("app"));
