// Choosing the page, and keeping it up to date.

import { agentsPage } from "./agents.js";
import { at, base, connect, followEvents, get, pause } from "./api.js";
import { h } from "./dom.js";
import { overviewPage } from "./overview.js";
import { referencePage } from "./reference.js";
import { settingsPage } from "./settings.js";
import { taskPage } from "./task.js";
import { tasksPage } from "./tasks.js";
import { sentence, withCode } from "./words.js";

const PAGES = { tasks: tasksPage, agents: agentsPage, settings: settingsPage, api: referencePage };
const LEAST_PAUSE_MS = 250;
const QUIET_LOOK_MS = 5000; // a cost or a wait can change with no event
const $ = (selector) => document.querySelector(selector);

// A page is { element, update(status) }. Its signal aborts when it is left.
let page, leaving, following;
let [stale, refreshing] = [false, false];

async function refresh() {
  stale = true;
  if (refreshing) return;
  refreshing = true;
  while (stale) {
    stale = false;
    await draw(page);
    await pause(LEAST_PAUSE_MS);
  }
  refreshing = false;
}

async function draw(drawn) {
  try {
    if (!base) await connect();
    follow();
    const status = await get(at`/status?limit=10`);
    if (drawn !== page) return;
    drawHeader(status);
    await drawn.update(status);
    if (drawn === page) place(drawn.element);
    $("#trouble").hidden = true;
  } catch (error) {
    if (drawn === page) complain(error);
  }
}

function place(element) {
  if (element.isConnected) return;
  const first = !$("main > div");
  $("main").replaceChildren(element);
  if (!first) $("main").focus({ preventScroll: true });
  scrollTo(0, 0);
}

function drawHeader(status) {
  const [needs, fleet] = [status.needs.total, status.lost ? "lost" : status.fleet];
  document.title = `${needs ? `(${needs}) ` : ""}${status.project} · Rota`;
  $("#project").textContent = status.project;
  Object.assign($("#needs"), { textContent: needs, hidden: !needs });
  if ($("#fleet").textContent === `Fleet ${fleet}`) return;
  const tone = { up: "ok", finishing: "warn", lost: "bad" }[fleet] ?? "plain";
  Object.assign($("#fleet"), { textContent: `Fleet ${fleet}`, className: `pill ${tone}` });
}

function complain(error) {
  const notice = (title, text) => place(h("div.notice", h("h1", title), h("p", withCode(text))));
  if (error.status === 401) {
    return notice("Not signed in", "Open the link that `rota board` prints. It holds the token.");
  }
  if (error.status === 404) return notice("Not found", `${sentence(error.message)}.`);
  Object.assign($("#trouble"), { textContent: `${sentence(error.message)}. Trying again…`, hidden: false });
}

// A browser has six connections for a server, so a tab that is not in view gives up its stream.
function follow() {
  if (following || document.hidden) return;
  following = new AbortController();
  followEvents(refresh, refresh, following.signal);
}

function route() {
  const [path, query] = location.hash.slice(2).split("?");
  const [name, id] = path.split("/");
  leaving?.abort();
  leaving = new AbortController();
  const context = { query: new URLSearchParams(query), signal: leaving.signal };
  const known = Object.hasOwn(PAGES, name);
  if (name === "tasks" && id) page = taskPage(decodeURIComponent(id), context);
  else page = (known ? PAGES[name] : overviewPage)(context);
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${known ? name : ""}` ? "page" : null;
  }
  refresh();
}

document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
$("#theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const chosen = (style.colorScheme || system) === "dark" ? "light" : "dark";
  style.colorScheme = chosen === system ? "" : chosen;
  localStorage.setItem("theme", style.colorScheme);
});
document.addEventListener("visibilitychange", () => {
  following?.abort();
  following = null;
  refresh();
});
document.addEventListener("rota:changed", refresh);
addEventListener("hashchange", route);
setInterval(() => document.hidden || refresh(), QUIET_LOOK_MS);
route();
