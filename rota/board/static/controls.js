// The three kinds of control that change something: a button, a form in the page, and a dialog.

import { allowRetry } from "./aim.js";
import { h, toast } from "./dom.js";
import { discard, drafts, keep } from "./drafts.js";
import { plainly } from "./words.js";

export const changed = () => document.dispatchEvent(new Event("rota:changed"));

// As last read. With the fleet down, a decision is only stored.
export const fleet = { isDown: false };
export const orOnceUp = (done) => (fleet.isDown ? `${done} The fleet is down, so nothing runs until \`rota up\`.` : done);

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

export function form(input, submit, work, ...others) {
  const onsubmit = (event) => {
    event.preventDefault();
    act(submit, async () => {
      const text = input.value;
      const done = await work(text);
      discard(input.dataset.draft, text);
      return done;
    });
  };
  return h("form.actions.end", { onsubmit }, input, submit, others);
}

// `work` is given the values of its fields. Until it succeeds, they are drafts for this title.
export function dialog(title, content, label, work) {
  const [refusal, submit] = [h("div.refusal", { role: "alert" }), label && submitter(label)];
  const onsubmit = (event) => {
    event.preventDefault();
    const attempt = async () => {
      const done = await work(Object.fromEntries(new FormData(event.target)));
      forget();
      element.close();
      return done;
    };
    act(submit, attempt, (text) => (element.open ? refusal.replaceChildren(h("p", text)) : toast(text, "bad")));
  };
  const close = h("button", { type: "button", onclick: () => element.close() }, "Close");
  const forget = () => fields.forEach((input) => discard(input.dataset.draft));
  const restored = drafts(null, title).length > 0 &&
    h("p.meta", "This is what you typed earlier. ", h("button.link", { type: "button", onclick: () => (forget(), restored.remove()) }, "Discard it"));
  const element = h("dialog.card", { "aria-label": title, onclose: () => element.remove() },
    h("form.stack", { onsubmit }, h("h2", title), content, restored, refusal, h("div.actions.end", close, submit)));
  const fields = [...element.querySelectorAll("[name]")].map((input) => keep(input, [null, title, input.name]));
  document.body.append(element);
  element.showModal();
}

export const opener = (text, open, style = "plain") =>
  h(`button.${style}`, { type: "button", onclick: ({ currentTarget }) => act(currentTarget, open) }, text);
