// The tasks by status.

import { at } from "./api.js";
import { changed, opener } from "./controls.js";
import { h, list, show } from "./dom.js";
import { addTask } from "./editing.js";
import { heldStory } from "./needs.js";
import { pager } from "./pager.js";
import { recall, remember } from "./place.js";
import { counted, facts, label, money, number, running, sentence, taskAddress, tone } from "./words.js";

const STATUSES = ["blocked", "todo", "in_progress", "in_review", "passed", "merged", "cancelled"];

export function tasksPage() {
  const text = h("input", {
    type: "search", placeholder: "Filter by id, title or story", "aria-label": "Filter by text",
    maxlength: 200, value: recall("text"), oninput: refilter,
  });
  const module = h("select", { "aria-label": "Filter by module", onchange: refilter });
  const [stories, chosen, columns] = [heldStories(), h("div"), STATUSES.map(column)];
  let modules = [];
  const add = opener("Add a task", () => addTask(module.value, modules), "primary");
  const element = h("div.wide",
    h("div.toolbar", h("h1", "Tasks"), text, module, add),
    stories.element, chosen, h("div.columns", columns.map((one) => one.element)));

  function refilter() {
    remember({ text: text.value, module: module.value });
    columns.forEach((one) => one.rewind());
    changed();
  }

  async function update(status) {
    const filter = { text: recall("text").slice(0, 200), module: recall("module").slice(0, 200), story: recall("story").slice(0, 1000) };
    modules = status.modules;
    list(module, ["", ...modules], (name) => h("option", { value: name, selected: name === filter.module }, name || "All modules"));
    const [, ...totals] = await Promise.all([stories.update(), ...columns.map((one) => one.update(filter, status.counts))]);
    show(chosen, filter.story && { ...filter, total: totals.reduce((sum, total) => sum + total) }, drawStory);
  }
  return { element, update };
}

function drawStory({ story, total, text, module }) {
  return h("p.card.advice", "Story ", h("strong", h("bdi", story)), ` has ${counted(total, "task")}${text || module ? " with these filters" : ""}. `,
    h("a", { href: "#/tasks" }, "Show all tasks"));
}

function column(status) {
  const [count, cards] = [h("span.count"), h("div.stack")];
  const pages = pager(status, cards);
  const element = h(`section.column.${tone(status)}`, { "aria-label": label(status) },
    h("h2", label(status), count), cards, pages.element);

  async function update({ text, module, story }, counts) {
    const { items, total } = await pages.read(counts[status] && at`/tasks?status=${status}&text=${text}&module=${module}&story=${story}`);
    count.textContent = number(total);
    list(cards, items, card, counts[status] ? "None match" : "None");
    element.hidden = status === "cancelled" && !total;
    return total;
  }
  return { element, update, rewind: pages.rewind };
}

function card(task) {
  const corrections = task.corrections_made && counted(task.corrections_made, "correction");
  const why = task.reason ?? (task.waiting && sentence(task.waiting));
  return h("a.card.task", { href: taskAddress(task.id) },
    h("strong.clipped", { dir: "auto" }, task.title),
    facts(task.id, task.agent ?? task.module, corrections, task.spent_usd && money(task.spent_usd)),
    running(task.step),
    why && h("p.why.clipped", why.slice(0, 300)));
}

// Folded, so that however many there are, the tasks stay in view.
function heldStories() {
  const [heading, rows] = [h("summary"), h("div.rows")];
  const pages = pager("stories", rows);
  const ontoggle = () => element.isConnected && remember({ held: element.open && "open" });
  const element = h("details.card.stories", { open: Boolean(recall("held")), ontoggle }, heading, rows, pages.element);
  async function update() {
    const { items, total } = await pages.read(at`/stories?ready=false`);
    heading.textContent = `${total === 1 ? "1 story is" : `${number(total)} stories are`} held back`;
    list(rows, items, (story) => h("div.row", h("bdi", story.id), heldStory(story)));
    element.hidden = !total;
  }
  return { element, update };
}
