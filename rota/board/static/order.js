// The unfinished tasks as a graph: each stands to the right of those that it waits for.

import { at, get } from "./api.js";
import { h, list, section, show } from "./dom.js";
import { counted, label, number, pill, taskAddress, taskLink, tone } from "./words.js";

const [WIDTH, HEIGHT, ACROSS, DOWN] = [190, 54, 240, 66];
const MOST_NAMED = 5;

export function orderPage() {
  const [stuck, heaviest, graph, note] = [h("div.card.rows"), h("div.card.rows"), h("div"), h("p.meta")];
  const [blocked, holding] = [section("Blocked, by what they hold up", stuck), section("What holds up the most", heaviest)];
  const element = h("div.wide", h("div.toolbar", h("h1", "Order")), h("div.beside", blocked, holding), section("Graph", graph, note));

  async function update() {
    const { nodes, linked, unlinked } = await get(at`/order`);
    const { scrollLeft = 0, scrollTop = 0 } = graph.firstChild ?? {};
    const ranked = nodes.toSorted((a, b) => b.holds_up - a.holds_up);
    list(stuck, ranked.filter((node) => node.status === "blocked").slice(0, MOST_NAMED), heavyRow);
    list(heaviest, ranked.filter((node) => node.status !== "blocked" && node.round === 1).slice(0, MOST_NAMED), heavyRow);
    [blocked.hidden, holding.hidden] = [!stuck.firstChild, !heaviest.firstChild];
    show(graph, { nodes }, () => (nodes.length ? drawGraph(nodes) : h("p.empty", "No unfinished task waits for another.")));
    graph.firstChild.scrollTo(scrollLeft, scrollTop);
    note.textContent = [
      linked > nodes.length && `${number(nodes.length)} of ${counted(linked, "task")} are shown: blocked ones first, then the earliest.`,
      unlinked && `Not shown: ${counted(unlinked, "task")} that no dependency ties to another.`,
    ].filter(Boolean).join(" ");
  }
  return { element, update };
}

function heavyRow({ task, title, status, holds_up }) {
  return h("div.row", h("div", taskLink(task, title), h("p.meta", `Holds up ${counted(holds_up, "task")}`)), pill(status));
}

// Each task goes level with those that it waits for, or as near below as there is room.
function layOut(nodes) {
  const placed = new Map();
  for (const round of Map.groupBy(nodes, (node) => node.round).values()) {
    const wish = ({ after }) => Math.min(...after.map((id) => placed.get(id)?.row ?? Infinity), nodes.length) % nodes.length;
    let free = 0;
    for (const node of round.toSorted((a, b) => wish(a) - wish(b))) {
      const row = Math.max(free, wish(node));
      placed.set(node.task, { ...node, row, x: (node.round - 1) * ACROSS, y: row * DOWN });
      free = row + 1;
    }
  }
  return placed;
}

function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function drawGraph(nodes) {
  const placed = layOut(nodes);
  const all = [...placed.values()];
  const [width, height] = [Math.max(...all.map(({ x }) => x)) + WIDTH, Math.max(...all.map(({ y }) => y)) + HEIGHT];
  const edges = all.flatMap((to) => to.after.filter((id) => placed.has(id)).map((id) => edge(placed.get(id), to)));
  const canvas = svg("svg", { width, height, "aria-hidden": true });
  canvas.append(...edges.map(({ path }) => path));
  const light = (task) => () => edges.forEach(({ path, ends }) => path.classList.toggle("lit", ends.includes(task)));
  const box = ({ task, title, status, after, holds_up, x, y }) =>
    h(`a.card.node.${tone(status)}`, {
      href: taskAddress(task),
      title: `${task}: ${title}${after.length ? `\nWaits for ${after.join(", ")}` : ""}`,
      style: { left: `${x}px`, top: `${y}px`, width: `${WIDTH}px`, height: `${HEIGHT}px` },
      onpointerenter: light(task), onfocus: light(task), onpointerleave: light(), onblur: light(),
    }, h("strong", { dir: "auto" }, title), h("small", label(status), holds_up > 0 && ` · holds up ${number(holds_up)}`));
  return h("div.card.padded.graph", h("div", canvas, all.map(box)));
}

function edge(from, to) {
  const [x1, y1, x2, y2] = [from.x + WIDTH, from.y + HEIGHT / 2, to.x, to.y + HEIGHT / 2];
  const bend = (ACROSS - WIDTH) / 2;
  return { ends: [from.task, to.task], path: svg("path", { d: `M${x1} ${y1}C${x1 + bend} ${y1} ${x2 - bend} ${y2} ${x2} ${y2}` }) };
}
