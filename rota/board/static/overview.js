// The first page: what needs you, what landed and what it cost.

import { waitingOf } from "./actions.js";
import { suggestion } from "./agents.js";
import { at, request } from "./api.js";
import { act } from "./controls.js";
import { h, list, section, show } from "./dom.js";
import { needCard } from "./needs.js";
import { pager } from "./pager.js";
import { countToRead, readingList } from "./reading.js";
import { rebase, ship } from "./shipping.js";
import { counted, facts, label, money, number, pill, running, stateOf, taskLink, time, tone } from "./words.js";

const ORDER = ["merged", "passed", "in_review", "in_progress", "blocked", "todo", "cancelled"];

export function overviewPage() {
  const [figures, welcome, needs, hints, shipping, down] = [h("div"), h("div"), h("div.stack"), h("div.stack"), h("div"), h("div")];
  const [headline, reading, working, landed, pages] = [h("div"), h("div"), h("div.card.rows"), h("div.card.rows"), pager("needs", needs)];
  const reports = h("p.meta", "Download the report as ", download("markdown", "md", "Markdown"),
    " or ", download("csv", "csv", "CSV"));
  const element = h("div", h("h1.unseen", "Overview"), headline, figures, welcome,
    h("div.split",
      h("div", section("Needs you", needs, pages.element), section("Agents", working, down), hints),
      h("div", reading, section("Latest landed", shipping, landed, reports))));

  async function update(status) {
    const { counts, spent_usd, cost_unknown, limits, target, base, forge, unshipped, unshipped_commits, stale } = status;
    const { items, total: count } = await pages.read(at`/needs`);
    const wanted = items.map((need) => ({ ...need, task: need.task && waitingOf(need.task, limits) }));
    const merged = status.tasks.filter((task) => task.status === "merged");
    show(headline, status.reading.headline, (text) => h("p.headline", text));
    show(reading, countToRead(status.reading) && status.reading, (listed) => section("To read", readingList(listed)));
    const checking = status.services.filter(({ step }) => step).map((service) => ({ ...service, status: "working" }));
    show(figures, { counts, spent_usd, cost_unknown, limits, target, count }, drawFigures);
    show(welcome, advice(status), (text) => h("p.card.advice", text));
    list(needs, wanted, (need) => needCard(need, status), "Nothing needs you. Questions, approvals, blocked tasks and halted agents appear here.");
    list(down, status.coders_down, ({ coder, cause, until }) => h("p.meta", `${coder} is passed over until `, time(until), `: ${cause}`));
    list(hints, status.fleet === "up" ? status.suggestions : [], suggestion);
    list(working, status.agents.map((agent) => ({ ...agent, status: stateOf(agent, status) })).concat(checking), agentRow, "No agent has started yet.");
    show(shipping, counts.merged && target !== base && { target, base, forge, unshipped, unshipped_commits, stale }, drawShipping);
    list(landed, merged, landedRow, "Nothing has landed yet.");
  }
  return { element, update };
}

function drawShipping(status) {
  const amounts = [[status.unshipped, "task"], [status.unshipped_commits, "other commit"]];
  const left = amounts.filter(([count]) => count).map((each) => counted(...each)).join(" and ");
  const words = left ? `${left} not yet in ${status.base}` : `All are in ${status.base}`;
  return h("div.actions.shipping", h("p.meta", status.stale ? `${words}. ${status.stale}` : words), rebase(status), ship(status));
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
    h("div.bar", present.map((status) => h(`span.${tone(status)}.${status}`, { style: { flexGrow: counts[status] } }))),
    h("p.legend", present.map((status) =>
      h(`span.${tone(status)}.${status}`, `${number(counts[status])} ${label(status).toLowerCase()}`))));
}

function agentRow({ name, status, task, waiting, step }) {
  const doing = [task && taskLink(task), task && waiting && " · ", waiting];
  return h("div.row", h("div", h("strong", name), h("p.meta.clipped", doing), running(step)), pill(status));
}

function landedRow({ id, title, since, corrections_made, spent_usd }) {
  const about = facts(id, corrections_made && counted(corrections_made, "correction"), spent_usd && money(spent_usd));
  return h("div.row", h("div", taskLink(id, title), about), time(since));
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
