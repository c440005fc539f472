// Each decision about a task, a story or an agent.

import { at, create, send } from "./api.js";
import { allComments } from "./comments.js";
import { button, dialog, form, opener, orOnceUp, submitter } from "./controls.js";
import { field, h } from "./dom.js";
import { discard, draft, drafts } from "./drafts.js";
import { counted, money } from "./words.js";

const posting = (url, done, body) => () => send(url, body).then(() => done);
const resuming = (url, done, body) => () => send(url, body).then(() => orOnceUp(done));

function answer({ id, question }) {
  const input = draft([id, "answer", question], "textarea", "Your answer", { rows: 2, required: true, facts: { about: `Your answer to: ${question}` } });
  return form(input, submitter("Answer"), (text) => resuming(at`/tasks/${id}/answer`, `Answered ${id}.`, { text, question })());
}

// Whatever sends a task back to its coder takes the comments on its lines along.
async function sendBack(id, how, body) {
  const comments = await allComments(id);
  await send(at`/tasks/${id}/${how}`, { ...body, comments });
  return comments.length ? `, with ${counted(comments.length, "comment")}.` : ".";
}

function unblock({ id, since }, style, text = "Unblock") {
  const input = draft([id, "hint", since], "input", "A hint, if you have one", { facts: { about: "Your hint" } });
  return form(input, submitter(text, style), async (hint) => orOnceUp(`Unblocked ${id}${await sendBack(id, "unblock", { hint })}`));
}

// With its budget spent, a task can go on only once that is raised.
function raiseBudget({ id, spent_usd }, { thenUnblock }) {
  const least = Math.floor(spent_usd * 100 + 1) / 100;
  const input = h("input", { type: "number", step: "any", min: least, required: true, value: Math.ceil(spent_usd * 200) / 100, "aria-label": "New task budget, in dollars" });
  const raise = async (usd) => {
    await send(at`/settings`, { task_budget_usd: Number(usd) }, "PATCH");
    if (thenUnblock) await sendBack(id, "unblock");
    return `Each task may now spend ${money(Number(usd))}.`;
  };
  return [h("p.meta", `It has spent ${money(spent_usd)}. Give every task a budget of this many dollars:`),
    form(input, submitter(thenUnblock ? "Raise and unblock" : "Raise"), raise)];
}

// The approval names the commit that was on show, so it can't slip onto a newer one.
function approveOrDeny({ id, commit, unsent_comments, is_unseen }) {
  const question = () => (unsent_comments || drafts(id).length > 0) && `What you wrote about ${id} will not be sent. Approve it as it is?`;
  const approve = button("Approve", resuming(at`/tasks/${id}/approve`, `Approved ${id}.`, { commit }), { question });
  Object.assign(approve, is_unseen && { disabled: true, title: "Its diff is not on show yet" });
  const input = draft([id, "denial", commit], "input", "Why not (to deny)", { facts: { about: `Your reason to deny ${commit.slice(0, 8)}` } });
  return form(input, submitter("Deny", "plain"), async (why) => `Denied ${id}${await sendBack(id, "deny", { why })}`, approve);
}

function sideWithCoder({ id, commit }) {
  return button("Side with the coder", resuming(at`/tasks/${id}/approve`, `${id} goes on without those tests.`, { commit }), { style: "plain" });
}

export function done({ id }, style = "plain") {
  const content = [h("p", "It will count as merged, with no commit, and the tasks that depend on it go on."),
    field("Why", h("input", { name: "why", autocomplete: "off" }))];
  const work = (body) => posting(at`/tasks/${id}/done`, `${id} counts as merged.`, body)();
  return opener("Mark as done", () => dialog(`Mark ${id} as done`, content, "It is done", work), style);
}

export function freshStart({ id, since }) {
  const question = () => `Start ${id} again from the target, without its work so far?`;
  async function work() {
    const [hint] = drafts(id, "hint", since);
    const ending = await sendBack(id, "unblock", { fresh: true, hint: hint?.text });
    if (hint) discard(hint.key, hint.text);
    return orOnceUp(`${id} will start again${ending}`);
  }
  return button("Start afresh", work, { style: "plain", question });
}

export function cancel({ id }) {
  const question = () => `Cancel ${id} for good?`;
  return button("Cancel task", posting(at`/tasks/${id}/cancel`, `Cancelled ${id}.`), { style: "danger", question });
}

export function revert({ id }) {
  const work = async () => {
    const { task, built_on } = await send(at`/tasks/${id}/revert`);
    return `Added ${task}.${built_on.length ? ` Built on ${id}, and not reverted: ${built_on.slice(0, 10).join(", ")}.` : ""}`;
  };
  return button("Revert", work, { style: "danger", question: () => `Add a task that takes ${id} out of the target?` });
}

export const rearm = ({ name }) => button("Rearm", resuming(at`/agents/${name}/rearm`, `Rearmed ${name}.`));
export const start = ({ name }) => button("Start", resuming(at`/agents/${name}/start`, `${name} is on duty.`));
export const canStart = (agent) => agent.status === "paused" || !agent.on_duty;
export const promote = ({ id }) =>
  button(`Promote ${id}`, posting(at`/stories/${id}/promote`, `Story ${id} is ready.`), { style: "plain" });

export function stop({ name, task }) {
  const question = () => task && `Stop ${name}? It holds ${task}; edits in progress are saved.`;
  return button("Stop", posting(at`/agents/${name}/stop`, `Stopping ${name}.`), { style: "plain", question });
}

export function parallelize(module, text = "Add an agent") {
  return button(text, () => create(at`/modules/${module}/parallelize`).then(({ id }) => orOnceUp(`Added ${id}.`)), { style: "plain" });
}

// What a task that waits for a person offers, on its own page as on the overview.
export function forWaiting(task) {
  const { wait, approval, question, is_over_budget } = task;
  if (approval) return approveOrDeny(task);
  const isDisputed = wait === "dispute";
  const agree = (isDisputed || wait === "already_done") && h("div.actions.end", isDisputed ? sideWithCoder(task) : done(task, "primary"));
  if (is_over_budget) return [agree, raiseBudget(task, { thenUnblock: !question })];
  return question ? answer(task) : [agree, unblock(task, agree ? "plain" : "primary", isDisputed ? "Side with the examiner" : "Unblock")];
}

// Only what those controls show, so that other news does not draw them again.
export function waitingOf({ id, title, status, commit, approval, question, reason, origin, since, spent_usd, wait }, limits) {
  const is_over_budget = status === "blocked" && spent_usd >= limits.task_budget_usd;
  return { id, title, commit, approval, question, reason, origin, since, spent_usd, is_over_budget, wait: wait?.kind };
}
