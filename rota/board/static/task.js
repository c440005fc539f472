// One task: what was asked, what was done, and what the gates said.

import * as actions from "./actions.js";
import { at, get, pieces, request } from "./api.js";
import { drawDiff } from "./diff.js";
import { h, list, section, show } from "./dom.js";
import { drawEvidence } from "./evidence.js";
import { duration, money, outsideLink, pill, sentence, taskLink, time } from "./words.js";

const TRANSCRIPT_CHARACTERS = 300_000;

export function taskPage(id, { signal }) {
  const [head, decision, evidence, brief, facts] = Array.from({ length: 5 }, () => h("div"));
  const [attempts, history] = [h("div.stack"), h("div.card.rows.history")];
  const [transcript, change] = [transcriptOf(id, signal), changeOf(id)];
  const element = h("div", head, decision,
    h("div.split",
      h("div", evidence, brief, section("Change", change.element), section("Attempts", attempts),
        section("Transcript", transcript.element)),
      h("div", section("Details", facts), section("History", history))));
  const events = [];

  async function update() {
    const task = await get(at`/tasks/${id}`);
    for (let page; page?.next !== null; events.push(...page.items)) {
      page = await get(at`/events?task=${id}&after=${events.at(-1)?.id ?? 0}&limit=1000`);
    }
    const { title, status, reason, approval, commit, waiting } = task;
    show(head, { id, title, status }, drawHead);
    show(decision, (reason || waiting) && { id, reason, approval, commit, waiting }, drawDecision);
    show(brief, { ...task.spec, hint: task.hint, findings: reason ? "" : task.findings }, drawBrief);
    show(evidence, task.evidence, drawEvidence);
    show(facts, task, drawFacts);
    const judged = task.attempts.map((attempt) => ({
      ...attempt,
      verdicts: task.verdicts.filter((verdict) => verdict.attempt === attempt.number),
    }));
    list(attempts, judged, drawAttempt, "No agent has taken it yet.");
    list(history, events.filter((event) => event.type.startsWith("task.")), drawEvent);
    transcript.update(task);
    change.update(task);
  }
  return { element, update };
}

function drawHead(task) {
  const open = !["merged", "cancelled"].includes(task.status);
  return h("div.toolbar", h("h1", task.title, " ", pill(task.status)), open && actions.cancel(task));
}

function drawDecision(task) {
  if (task.reason) {
    return h("div.card.need.bad", h("pre.reason", { tabindex: 0 }, task.reason), actions.unblock(task));
  }
  return h("div.card.need.warn", h("p", sentence(task.waiting)), task.approval && actions.approveOrDeny(task));
}

function drawBrief({ description, acceptance, hint, findings }) {
  const parts = [
    description && h("p.prose", description),
    acceptance.length && [h("h3", "Acceptance"), h("ul", acceptance.map((item) => h("li", item)))],
    hint && [h("h3", "Hint"), h("p.prose", hint)],
    findings && [h("h3", "Findings to fix"), h("pre.reason", { tabindex: 0 }, findings)],
  ].filter(Boolean);
  return h("div", parts.length > 0 && section("Description", h("div.card.padded.stack", parts)));
}

function drawFacts(task) {
  const code = (text) => text && h("code", text);
  const pull = task.pull_request;
  const facts = {
    Id: task.id,
    Module: task.module,
    Story: task.story,
    Agent: task.agent,
    Priority: task.priority,
    "Depends on": task.depends_on.length && task.depends_on.map((id, i) => [i > 0 && ", ", taskLink(id)]),
    Cost: money(task.spent_usd, task.cost_unknown),
    Corrections: String(task.corrections_made),
    Conflicts: task.conflicts,
    Check: code(task.spec.check),
    Command: code(task.spec.command),
    Branch: code(task.branch),
    Commit: code(task.commit?.slice(0, 12)),
    "Pull request": pull?.url && outsideLink(pull.url, `#${pull.number}, ${pull.state}`),
  };
  const given = Object.entries(facts).filter(([, value]) => value);
  return h("dl.card.padded", given.map(([name, value]) => [h("dt", name), h("dd", value)]));
}

function drawAttempt({ number, agent, node, started_at, ended_at, outcome, summary, cost_usd, cost_partial, verdicts }) {
  const cost = `cost ${money(cost_usd ?? 0, cost_usd === null || cost_partial)}`;
  const facts = [`${agent} on ${node}`, ended_at && duration(started_at, ended_at), cost];
  return h("article.card.rows",
    h("div.row",
      h("div", h("strong", `Attempt ${number}`),
        h("p.meta", time(started_at), ` · ${facts.filter(Boolean).join(" · ")}`),
        summary && h("p.prose", summary)),
      pill(outcome ?? "working")),
    verdicts.map(({ gate, ruling, commit, findings }) =>
      h("div.row.verdict", h("span", `${gate} `, h("code.meta", commit.slice(0, 8))), pill(ruling),
        findings && h("pre.reason", { tabindex: 0 }, findings))));
}

function drawEvent({ at, type, actor, data }) {
  const what = sentence(type.slice("task.".length).replaceAll("_", " "));
  const about = [data.gate, data.ruling, data.outcome, data.approval, data.cause, `by ${actor}`];
  return h("div.row", h("div", what, " ", h("span.meta", about.filter(Boolean).join(", "))), time(at, true));
}

function changeOf(id) {
  const element = h("div");
  let shown;
  async function update({ commit }) {
    if (commit === shown) return;
    shown = commit;
    element.replaceChildren(h("p.empty", commit ? "Reading the diff…" : "No commit yet."));
    if (!commit) return;
    const drawn = await request(at`/tasks/${id}/diff`)
      .then((response) => response.text())
      .then(drawDiff, (error) => h("p.empty", sentence(error.message)));
    if (commit === shown) element.replaceChildren(drawn);
  }
  return { element, update };
}

// A browser has six connections for a server, so one is held only while a coder is being watched.
function transcriptOf(id, signal) {
  const element = h("pre.card.transcript", { tabindex: 0 }, "Nothing yet.");
  let [reading, shown, latest] = [null, "", null];
  async function update(task) {
    const { attempts } = (latest = task);
    const follow = !document.hidden && attempts.some((attempt) => !attempt.ended_at);
    const wanted = `${follow} ${attempts.filter((attempt) => attempt.ended_at).length}`;
    if (wanted === shown || !attempts.length) return;
    shown = wanted;
    reading?.abort();
    const own = (reading = new AbortController());
    try {
      const options = { signal: AbortSignal.any([signal, own.signal]) };
      let text = "";
      for await (const piece of pieces(await request(at`/tasks/${id}/logs?follow=${follow}`, options))) {
        text = (text + piece).slice(-TRANSCRIPT_CHARACTERS);
        const atEnd = element.scrollHeight - element.scrollTop - element.clientHeight < 40;
        const cut = text.length === TRANSCRIPT_CHARACTERS ? "[Only the end is shown; rota logs has it all.]\n" : "";
        element.textContent = cut + text;
        if (atEnd) element.scrollTop = element.scrollHeight;
      }
    } catch {
      if (own === reading) shown = ""; // the next update reads it again
    }
  }
  document.addEventListener("visibilitychange", () => latest && update(latest), { signal });
  return { element, update };
}
