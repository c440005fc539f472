// The three kinds of control that change something: a button, a form in the page, and a dialog.

import { allowRetry } from "./aim.js";
import { h, toast } from "./dom.js";
import { plainly, withCode } from "./words.js";

export const changed = () => document.dispatchEvent(new Event("rota:changed"));

// `work` returns the words that confirm it.
export async function act(control, work, refuse = (text) => toast(text, "bad")) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    const done = await work();
    if (done) toast(done);
  } catch (error) {
    allowRetry();
    refuse(plainly(error.message));
  } finally {
    control.ariaBusy = null;
    changed();
  }
}

export const submitter = (text, style = "primary") => h(`button.${style}`, { "data-decides": true }, text);

export function button(text, work, { style = "primary", question } = {}) {
  const onclick = ({ currentTarget }) => {
    const asked = question?.();
    if (!asked || confirm(asked)) act(currentTarget, work);
    else allowRetry();
  };
  return h(`button.${style}`, { type: "button", "data-decides": true, onclick }, text);
}

// What was typed outlives its element, a change of page and a reload, until it is sent.
export function draft(key, tag, label, more = {}) {
  const oninput = () => sessionStorage.setItem(key, input.value);
  const input = h(tag, { placeholder: label, "aria-label": label, autocomplete: "off", dir: "auto", "data-draft": key, oninput, ...more });
  input.value = sessionStorage.getItem(key) ?? "";
  input.discard = () => {
    sessionStorage.removeItem(key);
    input.value = "";
  };
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) input.form?.requestSubmit();
  });
  return input;
}

export const hasDraft = (start) => Object.entries(sessionStorage).some(([key, text]) => key.startsWith(start) && text.trim());

// For a redraw that replaces the draft in hand.
export function keepingFocus(redraw) {
  const { dataset, selectionStart, selectionEnd } = document.activeElement;
  redraw();
  const again = dataset.draft && [...document.querySelectorAll("[data-draft]")].find((input) => input.dataset.draft === dataset.draft);
  again?.focus?.();
  again?.setSelectionRange?.(selectionStart, selectionEnd);
}

export function form(input, submit, work, ...others) {
  const onsubmit = (event) => {
    event.preventDefault();
    act(submit, async () => {
      const done = await work(input.value);
      input.discard?.();
      return done;
    });
  };
  return h("form.actions.end", { onsubmit }, input, submit, others);
}

// Made anew each time, so it keeps nothing of the last. `work` is given the values of its fields.
export function dialog(title, content, label, work) {
  const [refusal, submit] = [h("p.refusal", { role: "alert" }), label && submitter(label)];
  const onsubmit = (event) => {
    event.preventDefault();
    const attempt = async () => {
      const done = await work(Object.fromEntries(new FormData(event.target)));
      element.close();
      return done;
    };
    act(submit, attempt, (text) => (element.open ? refusal.replaceChildren(...withCode(text)) : toast(text, "bad")));
  };
  const close = h("button", { type: "button", onclick: () => element.close() }, "Close");
  let isEdited = false;
  const oncancel = (event) => isEdited && !confirm("Discard what you have typed?") && event.preventDefault();
  const element = h("dialog.card", { "aria-label": title, oninput: () => (isEdited = true), oncancel, onclose: () => element.remove() },
    h("form.stack", { onsubmit }, h("h2", title), content, refusal, h("div.actions.end", close, submit)));
  document.body.append(element);
  element.showModal();
}

export const opener = (text, open, style = "plain") =>
  h(`button.${style}`, { type: "button", onclick: ({ currentTarget }) => act(currentTarget, open) }, text);
