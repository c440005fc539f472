// What needs a person, each with its action.

import * as actions from "./actions.js";
import { h } from "./dom.js";
import { counted, money, pill, sentence, taskLink, time, withCode } from "./words.js";

const ORIGINS = {
  work: "by the work itself",
  gate: "by a gate",
  budget: "by its budget",
  infrastructure: "by the infrastructure",
  person: "by a person",
};

export function needsOf(status) {
  const { tasks, agents, services, target } = status;
  const each = (kind, items) => items.map((item) => ({ kind, ...item }));
  const waitsForBudget = tasks.find((task) => task.waiting?.startsWith("waits for budget"));
  return [
    ...each("problem", problems(status)),
    ...each("budget", waitsForBudget ? [{ budget: status.limits.project_budget_usd }] : []),
    ...each("service", services.filter((service) => service.needs_person)),
    ...each("tripped", agents.filter((agent) => agent.tripped)),
    ...each("halted", agents.filter((a) => actions.canStart(a) && a.status !== "stopped")),
    ...each("approval", tasks.filter((task) => task.approval).map((task) => ({ ...task, target }))),
    ...each("forge", tasks.filter((task) => task.held_on_forge && !task.approval)),
    ...each("blocked", tasks.filter((task) => task.status === "blocked")),
  ];
}

export function needCount(status) {
  const listed = needsOf(status).filter(({ kind }) => kind !== "blocked" && kind !== "approval");
  return listed.length + status.counts.blocked + status.approvals;
}

function problems({ lost, base, base_problem, qa_warning, set_aside }) {
  const failing = new Map(set_aside.map((row) => [row.addressee ?? row.kind, row.error]));
  return [
    lost && { title: "The fleet's processes are gone", advice: "`rota up` recovers it." },
    qa_warning && { title: "QA passes whatever the code does", detail: qa_warning },
    base_problem && { title: `${base} can't be brought into the target`, detail: base_problem },
    ...[...failing].map(([addressee, detail]) => ({
      title: `Messages to ${addressee} kept failing`,
      advice: "`rota up` tries them again.",
      detail,
    })),
  ].filter(Boolean);
}

function card(tone, badge, title, ...rest) {
  return h(`article.card.need.${tone}`, h("header", h("h3", title), badge), ...rest);
}

const badge = (tone, text) => h(`span.pill.${tone}`, text);
const detail = (text) => text && h("pre.reason", { tabindex: 0 }, text);
const note = (...parts) => h("p.meta", ...parts);

const CARDS = {
  problem: (p) =>
    card("bad", null, p.title, detail(p.detail), p.advice && note(withCode(p.advice))),
  budget: ({ budget }) =>
    card("warn", badge("warn", "Budget"), `What is left of ${money(budget)} covers no further task`,
      note("Tasks wait until budget is freed or ", h("a", { href: "#/settings" }, "you raise it"), ".")),
  service: ({ name, waiting }) => card("warn", badge("warn", "Held up"), name, detail(waiting)),
  tripped: (agent) =>
    card("bad", pill("idle_tripped"), agent.name,
      h("div.actions",
        note(`It stopped after ${counted(agent.consecutive_blocked, "task")} blocked in a row.`),
        actions.rearm(agent))),
  halted: (agent) =>
    card("bad", pill(agent.status), agent.name, detail(agent.waiting),
      h("div.actions", note("It takes no task until you start it."), actions.start(agent))),
  approval: (task) =>
    card("warn", badge("warn", "Approval"), taskLink(task.id, task.title),
      note(task.approval === "merge" ? `Passed, and asks to merge into ${task.target}. ` : "Asks to be pushed. ",
        taskLink(task.id, "Read the diff")),
      actions.approveOrDeny(task)),
  forge: (task) =>
    card("warn", badge("warn", "Pull request"), taskLink(task.id, task.title),
      note(sentence(task.waiting ?? "its pull request waits for a person"))),
  blocked: (task) =>
    card("bad", pill("blocked"), taskLink(task.id, task.title),
      note(`${task.id} · blocked ${ORIGINS[task.origin]} · `, time(task.since)),
      detail(task.reason), actions.unblock(task)),
};

export const needCard = (need) => CARDS[need.kind](need);
