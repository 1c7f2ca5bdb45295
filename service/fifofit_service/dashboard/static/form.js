// A job's task and options. The fields come from the options' schema, so a new option needs no code here.

import { html, useEffect, useRef, useState } from "./vendor/preact.min.js";
import { Input } from "./fields.js";
import { count } from "./format.js";
import { Inspection } from "./inspection.js";
import { blamed, labelOf, reworded } from "./options.js";
import { draftOf, valueOf } from "./schema.js";
import { Problem, useAction, withCode } from "./widgets.js";

const KINDS = { size: "Size the FIFOs", check: "Check depths", cosim: "Cosimulate the whole RTL" };
const FIRST = ["words", "top", "fifo", "min_depth"];
const GROUPS = {
  "Rate and latency": ["target_fps", "clock_mhz", "target_interval", "latency_slack"],
  "What to size": ["vary", "insert", "pin", "margin", "method", "objective", "frontier", "explain", "any_stalls", "effort"],
  Traffic: ["pace", "packets", "video", "clocks", "port_clocks", "memory", "answers", "samples", "element_bits", "seed"],
  Cosimulation: ["expected", "tolerance", "frames", "stalls", "handshake_rules", "driver"],
};
const KEY_NAMES = {
  Port: ["words", "pace", "packets", "video", "port_clocks", "memory", "answers", "samples", "expected", "element_bits"],
  Edge: ["pin"],
  Pin: ["tie", "clocks"],
  Parameter: ["vary", "parameters"],
  Module: ["streams", "fifo_modules"],
};

const keyNameOf = (name) => Object.keys(KEY_NAMES).find((each) => KEY_NAMES[each].includes(name));

function Field({ name, shape, draft, onDraft, advice, suggestions }) {
  const id = `option-${name}`;
  const attributes = { id, name, "aria-describedby": `${id}-about`, "aria-invalid": Boolean(advice?.cause) };
  if (suggestions) attributes.list = `${id}-list`;
  const wide = advice || !["text", "choice", "numbers"].includes(shape.kind);
  return html`
    <div class="field ${wide ? "wide" : ""}" data-option=${name}>
      <label for=${id}>${labelOf(name)} <code aria-hidden="true">${name}</code></label>
      <${Input} shape=${shape} label=${labelOf(name)} keyName=${keyNameOf(name)} draft=${draft} onDraft=${onDraft}
        attributes=${attributes} />
      ${suggestions && html`<datalist id="${id}-list">${suggestions.map((each) => html`<option value=${each} />`)}</datalist>`}
      <div id="${id}-about">
        ${advice &&
        html`<p class="advice ${advice.cause ? "bad" : "busy"}" role="alert">
          <strong>${advice.cause}</strong> ${withCode(advice.remedy ?? "")}
        </p>`}
        <small>${withCode(shape.description)}</small>
      </div>
    </div>
  `;
}

function Depths({ depths, onDepths }) {
  const { run, problem } = useAction();
  const read = ({ target }) =>
    run(async () => {
      const [file] = target.files;
      const report = await new Response(file).json().catch(() => null);
      target.value = "";
      if (!Array.isArray(report?.edges)) {
        throw { cause: `${file.name} is not a report.`, remedy: "Choose the report.json of a result." };
      }
      const edges = report.edges.map(({ source, target: to, depth }) => ({ source, target: to, depth }));
      onDepths([...edges, ...(report.settings ?? []).map(({ parameter, value }) => ({ parameter, value }))]);
    });
  return html`
    <div class="field wide">
      <label for="given-depths">Depths</label>
      ${depths
        ? html`<p>${count(depths.length, "given depth")}${" "}
            <button id="given-depths" type="button" class="text" onClick=${() => onDepths(null)}
              aria-label="Use the design's own depths">Use the design's own</button></p>`
        : html`<input id="given-depths" type="file" accept=".json" onChange=${read} />
            <small>A report's JSON. Without one, the design's own depths.</small>`}
      <${Problem} problem=${problem} />
    </div>
  `;
}

/** Starts each draft from its value, with a row for every key that the problem's remedy asks for. */
function firstDrafts(shapes, { options = {}, problem }) {
  const asked = problem ? blamed(problem, shapes) : new Map();
  const draft = ([name, shape]) => {
    const keys = shape.kind === "table" ? (asked.get(name) ?? []) : [];
    const blanks = Object.fromEntries(keys.map((key) => [key, null]));
    return [name, draftOf(shape, keys.length ? { ...blanks, ...options[name] } : options[name])];
  };
  return Object.fromEntries([...shapes].map(draft));
}

/**
 * `known` is the value of `useOptions`, and `start` is `{kind, options, depths, problem}`.
 * `onStart({kind, options, depths})` gets only what was filled in, so that fifofit.toml gives the rest.
 */
export function JobForm({ known: { shapes, profiles, usedBy }, start, onStart, onInspect }) {
  const [kind, setKind] = useState(start.kind ?? "size");
  const [depths, setDepths] = useState(start.depths);
  const [drafts, setDrafts] = useState(() => firstDrafts(shapes, start));
  const [found, setFound] = useState(null);
  const action = useAction();
  const form = useRef();

  const problem = action.busy ? null : (action.problem ?? start.problem);
  const shown = [...shapes.keys()].filter((name) => usedBy(kind, name));
  const atFault = problem ? [...blamed(problem, shapes).keys()].filter((name) => shown.includes(name)) : [];
  useEffect(() => {
    for (const advice of form.current.querySelectorAll("details .advice")) advice.closest("details").open = true;
    const controls = [...form.current.querySelectorAll(`[data-option="${atFault[0]}"] :is(input, select)`)];
    (controls.find((control) => !control.value) ?? controls[0])?.focus();
  }, [problem]);

  function read(name) {
    try {
      return [name, valueOf(shapes.get(name), drafts[name])];
    } catch (fault) {
      throw { ...fault, option: name };
    }
  }
  function onSubmit(event) {
    event.preventDefault();
    action.run(() => onStart({ kind, options: Object.fromEntries(shown.map(read)), depths: kind === "size" ? null : depths }));
  }
  /** Shows what was read, and gives `words` a row for each input that lacks one. */
  const inspect = () =>
    action.run(async () => {
      const unfilled = ["words", null];
      const options = Object.fromEntries(shown.map((name) => (name === "words" && found ? unfilled : read(name))));
      const result = await onInspect(Object.fromEntries(Object.entries(options).filter(([, value]) => value != null)));
      const inputs = result.streams.filter((each) => each.direction === "input");
      if (!found?.top && inputs.length) {
        const words = Object.fromEntries(inputs.map((each) => [each.name, each.words]));
        setDrafts((last) => ({ ...last, words: draftOf(shapes.get("words"), words) }));
      }
      setFound(result);
    });

  const field = (name) => html`
    <${Field} key=${name} name=${name} shape=${shapes.get(name)} draft=${drafts[name]}
      onDraft=${(draft) => setDrafts((last) => ({ ...last, [name]: draft }))}
      advice=${atFault.includes(name) && reworded(problem, shapes)} suggestions=${{ fifo: profiles, top: found?.tops }[name]} />
  `;
  const placed = [...FIRST, ...Object.values(GROUPS).flat()];
  const groups = { ...GROUPS, "Other options": shown.filter((name) => !placed.includes(name)) };
  const among = (names) => names.filter((name) => shown.includes(name));
  return html`
    <form ref=${form} onSubmit=${onSubmit}>
      <div class="fields">
        <div class="field wide">
          <label for="task">Task</label>
          <select id="task" name="kind" value=${kind} onChange=${(event) => setKind(event.target.value)}>
            ${Object.entries(KINDS).map(([value, title]) => html`<option value=${value}>${title}</option>`)}
          </select>
        </div>
        ${kind !== "size" && html`<${Depths} depths=${depths} onDepths=${setDepths} />`}
        ${among(FIRST).map(field)}
      </div>
      ${Object.entries(groups).map(
        ([title, names]) =>
          among(names).length > 0 &&
          html`<${Group} key=${title} title=${title} startsOpen=${names.some((name) => start.options?.[name] != null)}>
            ${among(names).map(field)}
          <//>`,
      )}
      ${atFault.length === 0 && html`<${Problem} problem=${reworded(problem, shapes)} />`}
      ${found && html`<${Inspection} found=${found} shapes=${shapes} />`}
      <div>
        <button class="primary" disabled=${action.busy}>${action.busy ? "Uploading…" : "Start"}</button>${" "}
        ${onInspect && html`<button type="button" disabled=${action.busy} onClick=${inspect}>Inspect</button>`}
      </div>
    </form>
  `;
}

function Group({ title, startsOpen, children }) {
  const [open, setOpen] = useState(startsOpen);
  return html`
    <details open=${open} onToggle=${(event) => setOpen(event.target.open)}>
      <summary>${title}</summary>
      <div class="fields">${children}</div>
    </details>
  `;
}
