// What needs a person, each with its action. The server says what does.

import * as actions from "./actions.js";
import { h } from "./dom.js";
import { taskLink, time } from "./words.js";

const ORIGINS = {
  work: "by the work itself",
  gate: "by a gate",
  budget: "by its budget",
  infrastructure: "by the infrastructure",
  person: "by a person",
};

const note = (...parts) => h("p.meta", ...parts);
const row = (...parts) => h("div.actions", ...parts);
const commands = ({ steps }) => steps.map(({ command, why }) => note(h("code", command), ` ${why}`));
const restart = ({ subject }) => row(note("It takes no task until you start it."), actions.start({ name: subject }));

// For each kind: its badge, its tone and its controls. One without controls shows its commands.
const KINDS = {
  fleet_lost: ["Lost", "bad"],
  crash_loop: ["Crashed", "bad",
    (need, { agents }) => (agents.some(({ name }) => name === need.subject) ? restart(need) : commands(need))],
  red_target: ["Red target", "bad"],
  qa_cannot_fail: ["QA", "bad"],
  base_conflict: ["Base", "bad"],
  set_aside: ["Set aside", "bad"],
  budget: ["Budget", "warn", () => note("Tasks wait until ", h("a", { href: "#/settings" }, "you raise it"), ".")],
  held_up: ["Held up", "warn"],
  paused: ["Paused", "bad", restart],
  tripped: ["Tripped", "bad", ({ subject, steps }) => row(note(steps[0].why), actions.rearm({ name: subject }))],
  no_agent: ["No agent", "warn"],
  long_wait: ["Long wait", "warn"],
  approval: ["Approval", "warn", ({ task }, { target }) => [
    note(task.approval === "publish" ? "Asks to be pushed. " : `Passed, and asks to merge into ${target}. `,
      taskLink(task.id, "Read the diff")),
    actions.approveOrDeny(task)]],
  forge: ["Pull request", "warn"],
  blocked: ["Blocked", "bad", ({ task }) => [
    note(`${task.id} · blocked ${ORIGINS[task.origin]} · `, time(task.since)), actions.unblock(task)]],
  cancelled_dependency: ["Dead end", "warn", ({ subject }) => row(actions.cancel({ id: subject }))],
  story: ["Story", "warn", ({ subject }) => row(actions.promote({ id: subject }))],
};

export function needCard(need, status) {
  const [badge, tone, controls = commands] = KINDS[need.kind] ?? ["Needs you", "warn"];
  const title = need.task ? taskLink(need.task.id, need.task.title) : need.summary;
  return h(`article.card.need.${tone}`,
    h("header", h("h3", title), h(`span.pill.${tone}`, badge)),
    need.cause && h("pre.reason", { tabindex: 0 }, need.cause),
    controls(need, status));
}
