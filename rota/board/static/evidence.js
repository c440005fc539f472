// What the coder says of a change, and what Rota gathered about it.

import { h } from "./dom.js";
import { counted, number, sentence } from "./words.js";

export const hasConcerns = (evidence) => evidence?.found.length + evidence?.denied.length > 0;

export function summaryOf(text) {
  return text && h("blockquote", h("small", "The coder says"), h("p.prose", { tabindex: 0 }, text));
}

// Of a change to more files than are stored, the size is not known.
export function sizeOf(files) {
  const total = (key) => number(files.reduce((sum, file) => sum + (file[key] ?? 0), 0));
  return files.length > 0 && files.length < 1000 && `${counted(files.length, "file")}, +${total("added")} −${total("removed")}`;
}

export function evidenceOf({ found, unchecked, guarded, passed, files, denied, allowed, refused_hosts: refused }) {
  const gates = passed.map(({ gate, tree }, i) => [i > 0 && ", ", h("span", { title: tree && `On tree ${tree.slice(0, 12)}` }, gate)]);
  const concern = (text, items) => [h("p.concern", text), items.length > 0 && h("pre.reason", { tabindex: 0 }, items.join("\n"))];
  return [
    found.map(({ text, items }) => concern(sentence(text), items)),
    denied.length > 0 && concern("The coder's program denied it these calls, so the change may lack something", denied),
    h("p", gates.length ? ["Passed: ", gates, ". "] : "No gate has passed it. ",
      guarded && !found.length && "No weakened test was found. ",
      sizeOf(files)),
    allowed.length > 0 && h("p.meta", `The task may change these, and does: ${allowed.join(", ")}`),
    refused.length > 0 && h("p.meta", `The sandbox refused ${refused.join(", ")}. To allow that, add to rota.toml: `,
      h("code", `sandbox.network = ${JSON.stringify(refused)}`)),
    unchecked.map(({ text }) => h("p.meta", `Not checked: ${text}`)),
  ];
}
