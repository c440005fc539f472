// What was typed and not sent. It outlives its element, a change of page and a reload.
// A draft is keyed by what it was typed for, such as [task, "answer", question], and fills in nothing else.

import { base } from "./api.js";
import { h, inputsOf } from "./dom.js";

const keyOf = (subject) => JSON.stringify([base, ...subject]);
const stored = (key) => JSON.parse(sessionStorage.getItem(key));

export const textOf = (subject) => stored(keyOf(subject))?.text;

// `facts` are stored with the text. `about` is what to call it once its input is gone.
export function keep(input, subject, facts) {
  const key = (input.dataset.draft = keyOf(subject));
  input.value = textOf(subject) ?? input.value;
  input.addEventListener("input", () => sessionStorage.setItem(key, JSON.stringify({ ...facts, text: input.value })));
  return input;
}

export function draft(subject, tag, label, { facts, ...attributes }) {
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && input.form?.requestSubmit();
  const input = h(tag, { placeholder: label, "aria-label": label, autocomplete: "off", dir: "auto", onkeydown, ...attributes });
  return keep(input, subject, facts);
}

// Those whose subject starts so.
export function drafts(...start) {
  const keys = Object.keys(sessionStorage).filter((key) => key.startsWith(keyOf(start).slice(0, -1)));
  return keys.sort().map((key) => ({ key, ...stored(key) })).filter(({ text }) => text.trim());
}

// With the text that was sent, it stays if more has been typed since.
export function discard(key, sent) {
  if (sent !== undefined && stored(key)?.text !== sent) return;
  sessionStorage.removeItem(key);
  for (const input of inputsOf(key)) input.form.reset();
}
