// Which of the landed tasks to read, and why. The server says which.

import { h } from "./dom.js";
import { number, taskLink } from "./words.js";

export function readingList({ total, items }) {
  const more = total - items.length;
  return h("div.card.rows.to-read", items.map(drawItem), more > 0 && h("p.row.meta", `And ${number(more)} more. The report lists them.`));
}

function drawItem({ task, title, held, approved, reasons, coder_says }) {
  return h("div.row",
    h("div", taskLink(task, title), reasons.map((reason) => h("p.why", reason)),
      coder_says && h("p.meta", "The coder says: ", h("q", h("bdi", coder_says)))),
    held ? h("span.pill.warn", "Awaits approval") : approved && h("span.pill.ok", "Approved"));
}
