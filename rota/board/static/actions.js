// The buttons and forms that change something.

import { at, request } from "./api.js";
import { h, toast } from "./dom.js";

export const changed = () => document.dispatchEvent(new Event("rota:changed"));
export const post = (url, body) => request(url, { method: "POST", body });

// `work` returns the words that confirm it. A second press while it runs does nothing.
export async function act(control, work) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    toast(await work());
  } catch (error) {
    toast(error.message, "bad");
  } finally {
    control.ariaBusy = null;
    changed();
  }
}

export function button(text, url, done, { style = "primary", body, question } = {}) {
  const onclick = (event) => {
    if (question && !confirm(question)) return;
    act(event.currentTarget, () => post(url, body).then(() => done));
  };
  return h(`button.${style}`, { type: "button", onclick }, text);
}

function withMessage(name, placeholder, submit, url, done) {
  const input = h("input", { name, placeholder, "aria-label": placeholder, autocomplete: "off" });
  const onsubmit = (event) => {
    event.preventDefault();
    act(submit, () => post(url, { [name]: input.value }).then(() => done));
  };
  return h("form.actions", { onsubmit }, input, submit);
}

export function unblock({ id }) {
  const submit = h("button.primary", "Unblock");
  const url = at`/tasks/${id}/unblock`;
  return withMessage("hint", "A hint, if you have one", submit, url, `Unblocked ${id}.`);
}

// The approval names the commit that was on show, so it can't slip onto a newer one.
export function approveOrDeny({ id, commit }) {
  const deny = h("button", "Deny");
  const form = withMessage("why", "Why not (to deny)", deny, at`/tasks/${id}/deny`, `Denied ${id}.`);
  form.append(button("Approve", at`/tasks/${id}/approve`, `Approved ${id}.`, { body: { commit } }));
  return form;
}

export function cancel({ id }) {
  const options = { style: "danger", question: `Cancel ${id} for good?` };
  return button("Cancel task", at`/tasks/${id}/cancel`, `Cancelled ${id}.`, options);
}

export const rearm = ({ name }) => button("Rearm", at`/agents/${name}/rearm`, `Rearmed ${name}.`);
export const start = ({ name }) => button("Start", at`/agents/${name}/start`, `Started ${name}.`);
export const promote = ({ id }) =>
  button(`Promote ${id}`, at`/stories/${id}/promote`, `Story ${id} is ready.`, { style: "plain" });
export const canStart = (agent) => agent.status === "paused" || !agent.on_duty;

export function stop({ name, task }) {
  const question = task && `Stop ${name}? It holds ${task}; edits in progress are saved.`;
  return button("Stop", at`/agents/${name}/stop`, `Stopping ${name}.`, { style: "plain", question });
}

export function parallelize(module, style = "primary") {
  const url = at`/modules/${module}/parallelize`;
  return button("Add an agent", url, `Added an agent to ${module}.`, { style });
}
