// The dashboard's entry point: the frame, the two pages, and signing in.

import { html, render, useLayoutEffect, useState } from "./vendor/preact.min.js";
import { token } from "./api.js";
import { Job } from "./job.js";
import { Jobs } from "./jobs.js";
import { Submit } from "./submit.js";
import { Logo, Problem } from "./widgets.js";

function useWindowEvent(type, listen) {
  useLayoutEffect(() => {
    addEventListener(type, listen);
    return () => removeEventListener(type, listen);
  }, []);
}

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

function App() {
  const [hash, setHash] = useState(location.hash);
  const [locked, setLocked] = useState(false);
  const [draft, setDraft] = useState(null);
  const id = /^#\/jobs\/([\w-]+)$/.exec(hash)?.[1];

  useWindowEvent("unauthorised", () => setLocked(true));
  useWindowEvent("hashchange", () => {
    if (location.hash !== "#/") setDraft(null);
    setHash(location.hash);
    scrollTo(0, 0);
  });
  function switchToken(value) {
    token.set(value);
    setLocked(!value);
  }
  function repeat(earlier) {
    setDraft(earlier);
    location.hash = "#/";
  }

  let page = html`<${Submit} draft=${draft} /><${Jobs} />`;
  if (id) page = html`<${Job} key=${id} id=${id} onRepeat=${repeat} />`;
  if (locked) page = html`<${SignIn} onToken=${switchToken} />`;
  return html`
    <header class="bar">
      <div>
        <a class="brand" href="#/"><${Logo} /></a>
        ${id && !locked && html`<a href="#/">All jobs</a>`}
        ${token.get() && !locked && html`<button class="text" onClick=${() => switchToken(null)}>Sign out</button>`}
      </div>
    </header>
    <main>${page}</main>
  `;
}

render(html`<${App} />`, document.getElementById("app"));
