// A task's history: what was asked, each attempt with what it submitted, and what was said in reply.

import { h } from "./dom.js";
import { sizeOf } from "./evidence.js";
import { output } from "./output.js";
import { duration, facts, money, pill, taskLink, time } from "./words.js";

const TITLES = {
  asked: "Asked",
  reworded: "Reworded",
  change: "Submitted",
  request: "Changes requested",
  hint: "Unblocked",
  question: "Question",
  answer: "Answer",
  denial: "Denied",
  approval: "Approved",
  done: "Marked as done",
  comment: "Comment, not yet sent",
  finding: "Findings to fix",
};

// The steps, oldest first. Words that stand elsewhere on the page are left out.
export function stepsOf({ history, attempts, verdicts }) {
  const isSaid = (text, number) => history.some((entry) => entry.attempt === number && entry.text.includes(text));
  const wordings = history.filter(({ kind }) => kind === "asked");
  const entries = history.map((entry) => {
    if (entry.kind !== "asked") return entry;
    return { ...entry, kind: entry === wordings[0] ? "asked" : "reworded", text: wordings.length > 1 ? entry.text : "" };
  });
  const isOwn = (entry) => entry.kind === "change" && entry.attempt;
  const tries = attempts.map((attempt) => ({
    ...attempt,
    at: attempt.started_at,
    summary: isSaid(attempt.summary, attempt.number) ? "" : attempt.summary,
    changes: entries.filter((entry) => isOwn(entry) && entry.attempt === attempt.number),
    verdicts: verdicts.filter((verdict) => verdict.attempt === attempt.number).map(({ ruling, findings, ...verdict }) => ({
      ...verdict,
      ruling: ["guard", "proof"].includes(verdict.gate) && ruling === "passed" && findings ? "findings" : ruling,
      findings: isSaid(findings, attempt.number) ? "" : findings,
    })),
  }));
  return [...entries.filter((entry) => !isOwn(entry)), ...tries].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

export const drawStep = (step) => h("article.card.rows", step.kind ? drawEntry(step) : drawAttempt(step));

function drawEntry({ kind, at, author, text, commit, files, task }) {
  const about = [`by ${author}`, commit && h("code", commit.slice(0, 8)), sizeOf(files), task && ["to be made by ", taskLink(task)]];
  return h("div.entry.stack",
    h("header", h("strong", TITLES[kind] ?? kind), facts(...about), time(at)),
    text && (kind === "finding" ? output(text) : h("p.prose", text)));
}

function drawAttempt(attempt) {
  const { number, agent, coder, node, started_at, ended_at, outcome, summary, cost_usd, cost_partial, review_cost_usd } = attempt;
  const cost = `cost ${money(cost_usd ?? 0, cost_usd === null || cost_partial)}`;
  return [
    h("div.row",
      h("div", h("strong", `Attempt ${number}`),
        facts(time(started_at), `${agent} on ${node}`, coder, ended_at && duration(started_at, ended_at), cost,
          review_cost_usd && `reviews ${money(review_cost_usd)}`),
        summary && h("p.prose.clipped", summary)),
      pill(outcome ?? "working")),
    attempt.changes.map(drawEntry),
    attempt.verdicts.map(({ gate, ruling, commit, findings }) =>
      h("div.row.verdict", h("span", `${gate} `, h("code.meta", commit.slice(0, 8))), pill(ruling),
        findings && h("div.stack", output(findings)))),
  ];
}
