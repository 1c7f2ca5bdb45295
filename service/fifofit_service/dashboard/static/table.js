// A table that sorts by any column.

import { html, useMemo, useState } from "./vendor/preact.min.js";
import { number } from "./format.js";
import { walkItems } from "./widgets.js";

const names = new Intl.Collator("en", { numeric: true });

/**
 * A column is `{title, value(row), show(value, row), text}`; it holds numbers unless `text` is set.
 * A `minor` one is left out on a phone. With `onChoose(index)`, rows can be chosen.
 */
export function Table({ label, columns, rows, chosen, onChoose }) {
  const [sort, setSort] = useState(null);
  const order = useMemo(() => {
    const indices = [...rows.keys()];
    if (!sort) return indices;
    const { value, text } = columns[sort.column];
    const compare = text ? names.compare : (a, b) => a - b;
    return indices.sort((a, b) => sort.sign * compare(value(rows[a]), value(rows[b])));
  }, [rows, sort]);

  // Three presses give the useful order, its reverse, and the report's own order again.
  function sortBy(column) {
    const first = columns[column].text ? 1 : -1;
    if (sort?.column !== column) setSort({ column, sign: first });
    else setSort(sort.sign === first ? { column, sign: -first } : null);
  }
  const direction = (column) =>
    sort?.column !== column ? "none" : sort.sign > 0 ? "ascending" : "descending";

  function cells(row, index) {
    return columns.map(({ value, text, minor, show = text ? String : number }, column) => {
      const content = show(value(row), row);
      const button = onChoose && column === 0;
      return html`
        <td class=${text ? "name" : "number"} data-minor=${minor}>
          ${button
            ? html`<button data-item tabindex=${index === chosen ? 0 : -1} aria-pressed=${index === chosen}>${content}</button>`
            : content}
        </td>
      `;
    });
  }

  return html`
    <div class="scroll">
      <table aria-label=${label} class=${onChoose ? "choosable" : ""}>
        <thead>
          <tr>
            ${columns.map(
              ({ title, text, minor }, column) => html`
                <th scope="col" class=${text ? "" : "number"} data-minor=${minor} aria-sort=${direction(column)}>
                  <button onClick=${() => sortBy(column)}>${title}</button>
                </th>
              `,
            )}
          </tr>
        </thead>
        <tbody onKeyDown=${walkItems}>
          ${order.map(
            (index) => html`
              <tr key=${index} class=${index === chosen ? "chosen" : ""} onClick=${() => onChoose?.(index)}>
                ${cells(rows[index], index)}
              </tr>
            `,
          )}
        </tbody>
      </table>
    </div>
  `;
}
