// The tasks by status, and the way to add one.

import { changed, post, promote } from "./actions.js";
import { at, get } from "./api.js";
import { field, h, list, show, toast } from "./dom.js";
import { counted, label, money, number, sentence, taskAddress, tone } from "./words.js";

const STATUSES = ["blocked", "todo", "in_progress", "in_review", "passed", "merged", "cancelled"];
const PAGE = 25;

export function tasksPage({ query }) {
  const text = h("input", {
    type: "search", placeholder: "Filter by id, title or story", "aria-label": "Filter by text",
    maxlength: 200, value: query.get("text"), oninput: refilter,
  });
  const module = h("select", { "aria-label": "Filter by module", onchange: refilter });
  const [stories, columns, adding] = [h("div"), STATUSES.map(column), addDialog()];
  const add = h("button.primary", { onclick: () => adding.element.showModal() }, "Add a task");
  const element = h("div.wide",
    h("div.toolbar", h("h1", "Tasks"), text, module, add),
    stories, h("div.columns", columns.map((one) => one.element)), adding.element);

  function refilter() {
    query = new URLSearchParams({ text: text.value, module: module.value });
    history.replaceState(null, "", `#/tasks?${query}`);
    columns.forEach((one) => one.rewind());
    changed();
  }

  async function update(status) {
    const filter = { text: query.get("text") ?? "", module: query.get("module") ?? "" };
    list(module, ["", ...status.modules], (name) =>
      h("option", { value: name, selected: name === filter.module }, name || "All modules"));
    adding.offer(status.modules);
    const held = get(at`/stories?ready=false&limit=50`).then((page) => show(stories, page.total && page, heldStories));
    await Promise.all([held, ...columns.map((one) => one.update(filter, status.counts))]);
  }
  return { element, update };
}

function column(status) {
  let offset = 0;
  const [count, cards, range] = [h("span.count"), h("div.stack"), h("span.meta")];
  const turn = (by) => () => {
    offset = Math.max(offset + by, 0);
    changed();
  };
  const back = h("button", { onclick: turn(-PAGE), "aria-label": "Previous page" }, "‹");
  const next = h("button", { onclick: turn(PAGE), "aria-label": "Next page" }, "›");
  const pager = h("div.pager", back, range, next);
  const element = h(`section.column.${tone(status)}`, { "aria-label": label(status) },
    h("h2", label(status), count), cards, pager);

  async function update({ text, module }, counts) {
    const url = at`/tasks?status=${status}&text=${text}&module=${module}&offset=${offset}&limit=${PAGE}`;
    const { items, total } = counts[status] ? await get(url) : { items: [], total: 0 };
    if (offset && offset >= total) return turn(-PAGE)();
    count.textContent = number(total);
    list(cards, items, card, counts[status] ? "None match" : "None");
    range.textContent = `${number(offset + 1)}–${number(offset + items.length)}`;
    [back.disabled, next.disabled] = [!offset, offset + PAGE >= total];
    pager.hidden = total <= PAGE;
    element.hidden = status === "cancelled" && !total;
  }
  return { element, update, rewind: () => (offset = 0) };
}

function card(task) {
  const corrections = task.corrections && counted(task.corrections, "correction");
  const facts = [task.id, task.agent ?? task.module, corrections, task.spent_usd && money(task.spent_usd)];
  const why = task.reason ?? (task.waiting && sentence(task.waiting));
  return h("a.card.task", { href: taskAddress(task.id) },
    h("strong.clipped", task.title), h("p.meta", facts.filter(Boolean).join(" · ")),
    why && h("p.why.clipped", why.slice(0, 300)));
}

function heldStories({ items, total }) {
  const words = total === 1 ? "1 story is" : `${number(total)} stories are`;
  return h("div.card.advice.actions", h("p", `${words} held back:`), items.map(promote));
}

function addDialog() {
  const [module, refusal] = [h("select", { name: "module" }), h("p.refusal", { role: "alert" })];
  const submit = h("button.primary", "Add");
  const form = h("form.stack", { onsubmit },
    h("h2", "Add a task"),
    field("Title", h("input", { name: "title", required: true, maxlength: 1000, autocomplete: "off" })),
    field("Description", h("textarea", { name: "description", rows: 5 })),
    h("div.pair", field("Module", module),
      field("Priority", h("input", { name: "priority", type: "number", value: 0 }), "Higher goes first.")),
    field("Depends on", h("input", { name: "after" }), "Ids of tasks that must merge first, with commas between."),
    field("Check", h("input", { name: "check" }), "A command that QA runs too."),
    refusal,
    h("div.actions.end", h("button", { type: "button", onclick: () => element.close() }, "Close"), submit));
  const element = h("dialog.card", { "aria-label": "Add a task" }, form);

  async function onsubmit(event) {
    event.preventDefault();
    const { after, priority, ...task } = Object.fromEntries(new FormData(form));
    const depends_on = after.split(",").map((id) => id.trim()).filter(Boolean);
    submit.disabled = true;
    try {
      const added = await post(at`/tasks`, { ...task, depends_on, priority: Number(priority) });
      toast(`Added ${(await added.json()).id}.`);
      refusal.textContent = "";
      form.reset();
      element.close();
      changed();
    } catch (error) {
      refusal.textContent = error.message;
    }
    submit.disabled = false;
  }
  return { element, offer: (modules) => list(module, modules, (name) => h("option", name)) };
}
