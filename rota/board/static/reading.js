// Which of the landed tasks to read, and why. The server says which.

import { h } from "./dom.js";
import { number, taskLink } from "./words.js";

// Tasks that are held have not landed, and are shown with their buttons under "Needs you".
export const countToRead = ({ landed, proven, not_needed }) => landed - proven - not_needed;

export function readingList(reading) {
  const items = reading.items.filter(({ held }) => !held);
  const more = countToRead(reading) - items.length;
  return h("div.card.rows", items.map(drawItem), more > 0 && h("p.row.meta", `And ${number(more)} more. The report lists them.`));
}

function drawItem({ task, title, approved, reasons, coder_says }) {
  return h("div.row", h("div", taskLink(task, title), " ", approved && h("span.pill.ok", "Approved"),
    reasons.map((reason) => h("p.why", reason)),
    coder_says && h("p.meta", "The coder says: ", h("q", h("bdi", coder_says)))));
}
