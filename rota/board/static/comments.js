// Comments on lines. The server keeps them, and they go to the coder together.

import { at, create, get, send } from "./api.js";
import { button, form, orOnceUp, submitter } from "./controls.js";
import { h, inputsOf, list, section, show } from "./dom.js";
import { discard, draft, drafts, textOf } from "./drafts.js";
import { counted, taskAddress } from "./words.js";

// A landing gives the same lines another commit, so a line is known by its place and the code around it.
const subjectOf = (id, { path, side, number }, around) => [id, "line", path, side, number, around];
const placeOf = ({ path, number }) => `${path}:${number}`;
const save = (id, line, text) => create(at`/tasks/${id}/comments`, { ...line, text });

export const isBeingWritten = (id, line, around) => Boolean(textOf(subjectOf(id, line, around)));

export function commentForm(id, line, around, close) {
  const facts = { line, about: `Your comment on ${placeOf(line)}` };
  const input = draft(subjectOf(id, line, around), "textarea", "Your comment", { rows: 2, required: true, facts });
  const drop = h("button", { type: "button", onclick: () => discard(input.dataset.draft) }, "Discard");
  const element = form(input, submitter("Comment"), async (text) => void (await save(id, line, text)), drop);
  element.addEventListener("reset", close);
  return element;
}

// The ids of the comments for the coder. Those that are only typed are saved first.
export async function allComments(id) {
  for (const { key, line, text } of drafts(id, "line")) {
    await save(id, line, text);
    discard(key, text);
  }
  const { comments } = await get(at`/tasks/${id}`);
  return comments.filter((comment) => !comment.sent).map((comment) => comment.id);
}

export function drawComment(task, { id, text, sent }, heading) {
  const drop = () => send(at`/tasks/${task}/comments/${id}`, undefined, "DELETE");
  return h("div.comment", h("div", heading, h("p.prose", text)), sent ? h("small", "Sent") : button("Remove", drop, { style: "link" }));
}

// Drafts whose question, change or line has gone. They are shown for what they were, until discarded.
export function leftOvers(id) {
  const rows = h("div.card.padded.stack");
  const element = section("Typed and not sent", rows);
  const draw = ({ key, about, line, text }) =>
    h("div.comment", h("div", h("p.meta", about, line && [" ", h("code", line.code), ". It goes to the coder with your other comments."]), h("p.prose", text)),
      h("button.link", { onclick: () => (discard(key), update()) }, "Discard"));
  function update() {
    const left = drafts(id).filter(({ key }) => !inputsOf(key, element.parentElement).length);
    list(rows, left, draw);
    element.hidden = !left.length;
  }
  return { element, update };
}

export function reviewOf(id) {
  const [waiting, note, writing, submit] = [h("div.stack"), h("p.meta"), h("div"), submitter("Request changes")];
  const revise = async (text) => {
    const made = await create(at`/tasks/${id}/revise`, { text, comments: await allComments(id) }, text);
    if (made.id !== id) location.hash = taskAddress(made.id);
    return orOnceUp(made.id === id ? `${id} goes back to its coder.` : `Added ${made.id}, to follow ${id}.`);
  };
  const request = () => form(draft([id, "request"], "textarea", "What should change", { rows: 2, facts: { about: "Your request for changes" } }), submit, revise);
  const element = section("Your review", h("div.card.padded.stack", waiting, note, writing));

  function update({ comments, status, commit }) {
    const unsent = comments.filter((comment) => !comment.sent);
    list(waiting, unsent, (comment) => drawComment(id, comment, h("code.meta", placeOf(comment.line))));
    const effect = { merged: "It has merged, so this adds a follow-up task.", in_progress: "It is being coded; send this once it is in review." };
    const start = unsent.length ? `${counted(unsent.length, "comment")} will be sent with this.` : "Press a line's number to comment on it.";
    note.textContent = `${start} ${effect[status] ?? "It costs no correction."}`;
    submit.disabled = status === "in_progress";
    element.hidden = status === "cancelled" || !(commit || unsent.length);
    show(writing, !element.hidden, request);
  }
  return { element, update };
}
