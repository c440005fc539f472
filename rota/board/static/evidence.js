// What Rota gathered about a task's change. Its files and the coder's words are further down the page.

import { h, section } from "./dom.js";
import { sentence } from "./words.js";

export function drawEvidence({ found, unchecked, guarded, passed, files }) {
  const total = (key) => files.reduce((sum, file) => sum + (file[key] ?? 0), 0);
  const gates = passed.map(({ gate, tree }) => (tree ? `${gate} (tree ${tree.slice(0, 8)})` : gate));
  const parts = [
    found.map(({ text, items }) => [
      h("p", h("strong", sentence(text))),
      items.length > 0 && h("pre.reason", { tabindex: 0 }, items.join("\n")),
    ]),
    guarded && !found.length && h("p", "The guard found nothing."),
    unchecked.map(({ text }) => h("p.meta", sentence(text))),
    h("p", gates.length ? `Passed: ${gates.join(", ")}` : "No gate has passed it."),
    files.length > 0 && h("p", `Files changed: ${files.length}. Lines: +${total("added")} −${total("removed")}`),
  ];
  return section(found.length ? "Look at this" : "Evidence", h("div.card.padded.stack", parts));
}
