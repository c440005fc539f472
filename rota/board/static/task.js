// One task: what its coder says, the evidence, the change, and how it got there.

import * as actions from "./actions.js";
import { at, get, pause } from "./api.js";
import { reviewOf } from "./comments.js";
import { opener } from "./controls.js";
import { changeOf } from "./diff.js";
import { h, list, section, show } from "./dom.js";
import { editTask } from "./editing.js";
import { evidenceOf, hasConcerns, summaryOf } from "./evidence.js";
import { noteSeen } from "./next.js";
import { output } from "./output.js";
import { transcriptOf } from "./transcript.js";
import { commands, duration, facts, money, outsideLink, pill, sentence, taskLink, taskLinks, time } from "./words.js";

const DIFF_WAIT_MS = 1500; // so that the page mostly comes whole, and can return to where it was scrolled

export function taskPage(id, signal) {
  const [head, decision, evidence, brief, details] = Array.from({ length: 5 }, () => h("div"));
  const [attempts, history] = [h("div.stack"), h("div.card.rows.history")];
  const [transcript, change, review] = [transcriptOf(id, signal), changeOf(id), reviewOf(id)];
  const element = h("div", head, decision,
    h("div.split.reading",
      h("div", evidence, brief, section("Change", change.element), review.element,
        section("Attempts", attempts), section("Transcript", transcript.element)),
      h("div", section("Details", details), section("History", history))));
  const events = [];

  async function update({ limits, modules }) {
    const task = await get(at`/tasks/${id}`);
    for (let page; page?.next !== null; events.push(...page.items)) {
      page = await get(at`/events?task=${id}&after=${events.at(-1)?.id ?? 0}&limit=1000`);
    }
    const { status, spec, commit, wait, reason, hint, answers } = task;
    const unsent_comments = task.comments.filter((comment) => !comment.sent).length;
    const summary = task.evidence?.summary || task.attempts.findLast((attempt) => attempt.summary)?.summary;
    noteSeen(task);
    await Promise.race([change.update(task), pause(DIFF_WAIT_MS)]);
    show(head, { id, status, spec, modules, has_commit: Boolean(commit) }, drawHead);
    show(decision, wait && { ...actions.waitingOf(task, limits), why: wait, unsent_comments, is_unseen: Boolean(task.approval) && !change.shows(commit) }, drawDecision);
    show(evidence, (summary || task.evidence) && { summary, evidence: task.evidence }, drawEvidence);
    show(brief, { ...spec, hint, answers, findings: reason ? "" : task.findings }, drawBrief);
    show(details, detailsOf(task), drawDetails);
    const judged = task.attempts.map((attempt) => ({
      ...attempt,
      verdicts: task.verdicts.filter((verdict) => verdict.attempt === attempt.number),
    }));
    list(attempts, judged, drawAttempt, "No agent has taken it yet.");
    list(history, events.filter((event) => event.type.startsWith("task.")), drawEvent);
    [transcript, review].forEach((part) => part.update(task));
  }
  return { element, update };
}

function drawHead(task) {
  const { status, spec, modules, has_commit } = task;
  const open = !["merged", "cancelled"].includes(status) && [
    opener("Edit", () => editTask(spec, modules)),
    status === "blocked" && has_commit && actions.freshStart(task),
    actions.done(task),
    actions.cancel(task),
  ];
  return h("div.toolbar", h("h1", h("bdi", spec.title), " ", pill(status)),
    h("div.actions", open, status === "merged" && has_commit && actions.revert(task)));
}

function drawDecision(task) {
  const { reason, question, approval, why } = task;
  const words = question ? [h("h3", "Its coder asks"), h("p.prose", question)] : output(reason ?? sentence(why.cause));
  const controls = reason || approval ? actions.forWaiting(task) : why.needs_person && commands(why.steps);
  return h(`div.card.need.${task.wait === "blocked" ? "bad" : why.needs_person ? "warn" : "plain"}`, words, controls);
}

function drawEvidence({ summary, evidence }) {
  return section(hasConcerns(evidence) ? "Look at this" : "Evidence",
    h("div.card.padded.stack", summaryOf(summary), evidence && evidenceOf(evidence)));
}

function drawBrief({ description, acceptance, hint, answers, findings }) {
  const parts = [
    description && h("p.prose", description),
    acceptance.length && [h("h3", "Acceptance"), h("ul", acceptance.map((item) => h("li", { dir: "auto" }, item)))],
    ...answers.map(({ question, answer }) => [h("h3.prose", question), h("p.prose", answer)]),
    hint && [h("h3", "Hint"), h("p.prose", hint)],
    findings && [h("h3", "Findings to fix"), output(findings)],
  ].filter(Boolean);
  return h("div", parts.length > 0 && section("Description", h("div.card.padded.stack", parts)));
}

const detailsOf = ({ attempts, verdicts, evidence, comments, wait, ...rest }) => rest;

function drawDetails(task) {
  const code = (text) => text && h("code", text);
  const pull = task.pull_request;
  const given = Object.entries({
    Id: h("bdi", task.id),
    Module: task.module,
    Story: task.story,
    Agent: task.agent,
    Priority: task.priority,
    "Depends on": task.depends_on.length && taskLinks(task.depends_on),
    "Proposed by": task.proposed_by && taskLink(task.proposed_by),
    "Follow-ups": task.follow_ups.length && taskLinks(task.follow_ups),
    Reverts: task.reverts && taskLink(task.reverts),
    Cost: money(task.spent_usd, task.cost_unknown),
    Corrections: String(task.corrections_made),
    Conflicts: task.conflicts,
    Check: code(task.spec.check),
    Command: code(task.spec.command),
    Touches: code(task.spec.touches.join(", ")),
    Branch: code(task.branch),
    Commit: code(task.commit?.slice(0, 12)),
    Shipped: task.shipped && "Yes",
    "Pull request": pull?.url && outsideLink(pull.url, `#${pull.number}, ${pull.state}`),
  }).filter(([, value]) => value);
  return h("dl.card.padded", given.map(([name, value]) => [h("dt", name), h("dd", value)]));
}

function drawAttempt(attempt) {
  const { number, agent, coder, node, started_at, ended_at, outcome, summary, cost_usd, cost_partial, review_cost_usd } = attempt;
  const cost = `cost ${money(cost_usd ?? 0, cost_usd === null || cost_partial)}`;
  return h("article.card.rows",
    h("div.row",
      h("div", h("strong", `Attempt ${number}`),
        facts(time(started_at), `${agent} on ${node}`, coder, ended_at && duration(started_at, ended_at), cost,
          review_cost_usd && `reviews ${money(review_cost_usd)}`),
        summary && h("p.prose.clipped", summary)),
      pill(outcome ?? "working")),
    attempt.verdicts.map(({ gate, ruling, commit, findings }) =>
      h("div.row.verdict", h("span", `${gate} `, h("code.meta", commit.slice(0, 8))), pill(ruling),
        findings && h("div.stack", output(findings)))));
}

function drawEvent({ at, type, actor, data }) {
  const what = sentence(type.slice("task.".length).replaceAll("_", " "));
  const about = [data.gate, data.ruling, data.outcome, data.approval, data.cause, data.why, `by ${actor}`];
  return h("div.row", h("div", what, " ", h("span.meta", about.filter(Boolean).join(", "))), time(at, true));
}
