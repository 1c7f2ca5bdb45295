// A table that sorts by any column.

import { html, useMemo, useState } from "./vendor/preact.min.js";
import { number } from "./format.js";
import { useLatest, walkItems } from "./widgets.js";

const FIRST_ROWS = 1000;
const names = new Intl.Collator("en", { numeric: true });

const lookOf = ({ text, words, wide }) => (text ? "name" : words ? "words" : wide ? "wide" : "number");

/** A row is drawn again only when it changes, which keeps a table of hundreds quick. */
function Row({ row, columns, chosen, isStop, lit, choose }) {
  const latest = useLatest(choose);
  function cell(column, at) {
    const { value, text, words, minor, show = text || words ? String : number } = column;
    const content = show(value(row), row);
    return html`
      <td class=${lookOf(column)} data-minor=${minor || null}>
        ${choose && at === 0 ? html`<button data-item tabindex=${isStop ? 0 : -1} aria-pressed=${chosen}>${content}</button>` : content}
      </td>
    `;
  }
  return useMemo(
    () => html`<tr class="${chosen ? "chosen" : ""} ${lit ? "lit" : ""}" onClick=${choose && latest}>${columns.map(cell)}</tr>`,
    [row, columns, chosen, isStop, lit],
  );
}

/**
 * A column is `{title, value(row), show(value, row)}`. It holds numbers, unless it is `text` (names),
 * `words` or `wide`. One that is `minor: 1` is left out on a phone, and `minor: 2` on a small screen too.
 * With `onChoose(index)`, rows can be chosen.
 */
export function Table({ label, columns, rows, chosen, onChoose, isLit }) {
  const [sort, setSort] = useState(null);
  const [limit, setLimit] = useState(FIRST_ROWS);
  const order = useMemo(() => {
    const indices = [...rows.keys()];
    if (!sort) return indices;
    const { value, text, words } = columns[sort.column];
    const compare = text || words ? names.compare : (a, b) => a - b;
    return indices.sort((a, b) => sort.sign * compare(value(rows[a]), value(rows[b])));
  }, [rows, sort]);

  // Three presses give the useful order, its reverse, and the report's own order again.
  function sortBy(column) {
    const first = columns[column].text || columns[column].words ? 1 : -1;
    if (sort?.column !== column) setSort({ column, sign: first });
    else setSort(sort.sign === first ? { column, sign: -first } : null);
  }
  const direction = (column) =>
    sort?.column !== column ? "none" : sort.sign > 0 ? "ascending" : "descending";

  const shown = order.slice(0, limit);
  const stop = shown.includes(chosen) ? chosen : shown[0];
  return html`
    <div class="scroll">
      <table aria-label=${label} class=${onChoose ? "choosable" : ""}>
        <thead>
          <tr>
            ${columns.map(
              (each, column) => html`
                <th scope="col" class=${lookOf(each) === "number" ? "number" : ""} data-minor=${each.minor || null} aria-sort=${direction(column)}>
                  <button onClick=${() => sortBy(column)}>${each.title}</button>
                </th>
              `,
            )}
          </tr>
        </thead>
        <tbody onKeyDown=${walkItems}>
          ${shown.map(
            (index) => html`<${Row} key=${index} row=${rows[index]} columns=${columns} chosen=${index === chosen}
              isStop=${index === stop} lit=${Boolean(isLit?.(rows[index]))} choose=${onChoose && (() => onChoose(index))} />`,
          )}
        </tbody>
      </table>
      ${rows.length > limit && html`<button onClick=${() => setLimit(rows.length)}>Show all ${number(rows.length)}</button>`}
    </div>
  `;
}
