// The first page: what needs you, what landed and what it cost.

import { act } from "./actions.js";
import { suggestion } from "./agents.js";
import { at, request } from "./api.js";
import { h, list, section, show } from "./dom.js";
import { needCard } from "./needs.js";
import { counted, label, money, number, pill, taskLink, time, tone, withCode } from "./words.js";

const ORDER = ["merged", "passed", "in_review", "in_progress", "blocked", "todo"];

export function overviewPage() {
  const [figures, welcome, needs, more, hints] = [h("div"), h("div"), h("div.stack"), h("div"), h("div.stack")];
  const [working, landed] = [h("div.card.rows"), h("div.card.rows")];
  const reports = h("p.meta", "Download the report as ", download("markdown", "md", "Markdown"),
    " or ", download("csv", "csv", "CSV"));
  const element = h("div", h("h1.unseen", "Overview"), figures, welcome,
    h("div.split",
      h("div", section("Needs you", needs, more), section("Agents", working), hints),
      h("div", section("Latest landed", landed, reports))));

  function update(status) {
    const { counts, spent_usd, cost_unknown, limits, target } = status;
    const { items: wanted, total: count } = status.needs;
    show(figures, { counts, spent_usd, cost_unknown, limits, target, count }, drawFigures);
    show(welcome, advice(status), (text) => h("p.card.advice", withCode(text)));
    list(needs, wanted, (need) => needCard(need, status), "Nothing needs you. Blocked tasks, halted agents and approvals appear here.");
    show(more, count - wanted.length, (n) => h("p.meta", h("a", { href: "#/tasks" }, `${number(n)} more, under Tasks`)));
    list(hints, status.fleet === "up" ? status.suggestions : [], suggestion);
    list(working, status.agents, agentRow, "No agent has started yet.");
    list(landed, status.tasks.filter((task) => task.status === "merged"), landedRow, "Nothing has landed yet.");
  }
  return { element, update };
}

function advice({ counts, fleet }) {
  if (!Object.values(counts).some(Boolean)) {
    return "The backlog is empty. Add a task under Tasks, or bring a checklist with `rota import TODO.md`.";
  }
  const open = counts.todo + counts.in_progress + counts.in_review + counts.passed;
  return fleet === "down" && open && `The fleet is down, with ${counted(open, "task")} to go. \`rota up\` starts it.`;
}

function drawFigures({ counts, spent_usd, cost_unknown, limits, target, count }) {
  const total = ORDER.reduce((sum, status) => sum + counts[status], 0);
  const present = ORDER.filter((status) => counts[status]);
  const figure = (name, value, note, tone = "plain") =>
    h(`div.figure.${tone}`, h("span", name), h("strong", value), h("small", note));
  const budget = `of ${money(limits.project_budget_usd)}`;
  return h("div.card.summary",
    h("div.figures",
      figure("Landed", number(counts.merged), `of ${counted(total, "task")}, on ${target}`),
      figure("Needs you", number(count), count ? "waiting for a decision" : "all clear", count ? "bad" : "plain"),
      figure("Cost", money(spent_usd, cost_unknown && !spent_usd),
        cost_unknown ? `${budget}; some attempts reported none` : budget)),
    h("div.bar", present.map((status) => h(`span.${tone(status)}`, { style: { flexGrow: counts[status] } }))),
    h("p.legend", present.map((status) =>
      h(`span.${tone(status)}`, `${number(counts[status])} ${label(status).toLowerCase()}`))));
}

function agentRow({ name, status, task, waiting }) {
  const doing = [task && taskLink(task), task && waiting && " · ", waiting];
  return h("div.row", h("div", h("strong", name), h("p.meta.clipped", doing)), pill(status));
}

function landedRow({ id, title, since, corrections, spent_usd }) {
  const facts = [id, corrections && counted(corrections, "correction"), spent_usd && money(spent_usd)];
  return h("div.row", h("div", taskLink(id, title), h("p.meta", facts.filter(Boolean).join(" · "))), time(since));
}

function download(format, ending, text) {
  const onclick = (event) =>
    act(event.currentTarget, async () => {
      const report = await (await request(at`/report?format=${format}`)).blob();
      // Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
      const href = URL.createObjectURL(new Blob([format === "csv" ? "\ufeff" : "", report]));
      h("a", { href, download: `rota-report.${ending}` }).click();
      URL.revokeObjectURL(href);
      return "The report is in your downloads.";
    });
  return h("button.link", { onclick }, text);
}
