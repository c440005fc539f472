// Comments on lines. The server keeps them, and they go to the coder together.

import { at, create, send } from "./api.js";
import { button, draft, hasDraft, form, submitter } from "./controls.js";
import { h, list, section } from "./dom.js";
import { counted, taskAddress } from "./words.js";

const draftAt = (id, { path, side, number }) => `review\n${id}\n${side} ${number} ${path}`;
export const isBeingWritten = (id, line) => Boolean(sessionStorage.getItem(draftAt(id, line)));
export const hasDraftReview = (id) => hasDraft(`review\n${id}\n`);

export function commentForm(id, line, close) {
  const input = draft(draftAt(id, line), "textarea", "Your comment", { rows: 2, required: true });
  const discard = () => {
    input.discard();
    close();
  };
  const save = (text) => create(at`/tasks/${id}/comments`, { ...line, text }).then(close);
  return form(input, submitter("Comment"), save, h("button", { type: "button", onclick: discard }, "Discard"));
}

export function drawComment(task, { id, text, sent }, heading) {
  const drop = () => send(at`/tasks/${task}/comments/${id}`, undefined, "DELETE");
  return h("div.comment", h("div", heading, h("p.prose", text)), sent ? h("small", "Sent") : button("Remove", drop, { style: "link" }));
}

export function reviewOf(id) {
  const [waiting, note, submit] = [h("div.stack"), h("p.meta"), submitter("Request changes")];
  let unsent = [];
  const revise = async (text) => {
    const made = await create(at`/tasks/${id}/revise`, { text, comments: unsent.map((comment) => comment.id) }, text);
    if (made.id !== id) location.hash = taskAddress(made.id);
    return made.id === id ? `${id} goes back to its coder.` : `Added ${made.id}, to follow ${id}.`;
  };
  const input = draft(`review\n${id}\n`, "textarea", "What should change", { rows: 2 });
  const element = section("Your review", h("div.card.padded.stack", waiting, note, form(input, submit, revise)));

  function update({ comments, status, commit }) {
    unsent = comments.filter((comment) => !comment.sent);
    list(waiting, unsent, (comment) => drawComment(id, comment, h("code.meta", `${comment.line.path}:${comment.line.number}`)));
    const effect = { merged: "It has merged, so this adds a follow-up task.", in_progress: "It is being coded; send this once it is in review." };
    const start = unsent.length ? `${counted(unsent.length, "comment")} will be sent with this.` : "Press a line's number to comment on it.";
    note.textContent = `${start} ${effect[status] ?? "It costs no correction."}`;
    submit.disabled = status === "in_progress";
    element.hidden = status === "cancelled" || !(commit || unsent.length);
  }
  return { element, update };
}
