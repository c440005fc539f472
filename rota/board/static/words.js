// How statuses, amounts and times are shown.

import { h } from "./dom.js";

const STATUSES = {
  todo: ["To do", "plain"],
  in_progress: ["In progress", "busy"],
  in_review: ["In review", "review"],
  passed: ["Passed", "queued"],
  merged: ["Merged", "ok"],
  blocked: ["Blocked", "bad"],
  cancelled: ["Cancelled", "plain"],
  working: ["Working", "busy"],
  awaiting_gate: ["At the gates", "review"],
  awaiting_approval: ["Awaits approval", "warn"],
  idle_tripped: ["Tripped", "bad"],
  paused: ["Paused", "warn"],
  crashed: ["Crashed", "bad"],
  submitted: ["Submitted", "ok"],
  rejected: ["Rejected", "bad"],
  findings: ["Has findings", "warn"],
  error: ["Could not run", "warn"],
  secret_found: ["Secret found", "bad"],
  files_ignored: ["Files ignored", "warn"],
  interrupted: ["Interrupted", "warn"],
  handed_back: ["Handed back", "warn"],
  handed_over: ["Handed over", "warn"],
  question: ["Asked", "warn"],
  already_done: ["Already done", "warn"],
  starting: ["Starting", "busy"],
  down: ["Shut down", "plain"],
  standby: ["On standby", "plain"],
};

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const label = (status) => STATUSES[status]?.[0] ?? sentence(status.replaceAll("_", " "));
export const tone = (status) => STATUSES[status]?.[1] ?? "plain";
export const pill = (status) => h(`span.pill.${tone(status)}`, label(status));
export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const taskAddress = (id) => `#/tasks/${encodeURIComponent(id)}`;
export const taskLink = (id, text = id) => h("a", { href: taskAddress(id) }, h("bdi", text));
export const taskLinks = (ids) => ids.map((id, i) => [i > 0 && ", ", taskLink(id)]);
export const storyAddress = (story) => `#/tasks?${new URLSearchParams({ story })}`;

export function commands(steps) {
  const step = ({ command, why }) => {
    const code = h("code", command);
    async function onclick({ currentTarget: button }) {
      getSelection().selectAllChildren(code); // where the browser offers no clipboard
      await navigator.clipboard?.writeText(command).then(() => (button.textContent = "Copied"), () => {});
    }
    return h("div.command", h("div", code, h("p.meta", why)), h("button.link", { type: "button", "aria-label": `Copy ${command}`, onclick }, "Copy"));
  };
  return steps.map(step);
}

// Each part keeps its own direction, so one that reads from the right does not reorder the others.
export const facts = (...parts) => h("p.meta", parts.filter(Boolean).map((part, i) => [i > 0 && " · ", h("bdi", part)]));

// What is stored says what an actor will be when it runs. This says what it is now.
export function stateOf({ status = "idle", pid, standby, on_duty = true, waiting }, { fleet, lost }) {
  if (pid || !on_duty || ["idle_tripped", "paused"].includes(status)) return status;
  if (fleet === "down" || lost) return "down";
  if (standby) return "standby";
  return status === "crashed" && waiting ? status : "starting";
}

export const LIMITS = {
  max_consecutive_blocked: "Breaker limit",
  max_gate_corrections: "Correction cap",
  task_budget_usd: "Task budget",
  project_budget_usd: "Project budget",
  attempt_timeout: "Time-out",
  max_coder_time: "Coder time",
  max_agents: "Most agents",
};

// A refusal names a limit by its key, and the page by its label.
export function plainly(refusal) {
  const labelled = refusal.replace(/(^|; )(?:limits\.)?(\w+):/g, (all, start, key) => (LIMITS[key] ? `${start}${LIMITS[key]}:` : all));
  return sentence(labelled.replaceAll(": Input should", " should"));
}

// Half a cent rounds up, as in the report. Whole micro-dollars leave no doubt about a half.
export function money(usd, incomplete = false) {
  const places = usd >= 0.01 || !usd ? 2 : 4;
  const amount = `$${(Math.round(Math.round(usd * 1e6) / 10 ** (6 - places)) / 10 ** places).toFixed(places)}`;
  if (!incomplete) return amount;
  return usd ? `${amount} + unknown` : "unknown";
}

export function duration(from, to) {
  const seconds = (new Date(to) - new Date(from)) / 1000;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

// It is drawn once, and `tick` keeps its time up to date.
export function running(step) {
  return step && h("p.meta", h("bdi", sentence(step.name)), ", for ", h("span", { "data-since": step.since }, elapsed(step.since)));
}

const elapsed = (since) => duration(Math.min(new Date(since), Date.now()), Date.now()).replace(/\.\d s/, " s");
export const tick = () => document.querySelectorAll("[data-since]").forEach((span) => (span.textContent = elapsed(span.dataset.since)));

export function time(at, withSeconds = false) {
  const date = new Date(at);
  const today = date.toDateString() === new Date().toDateString();
  const text = date.toLocaleString([], {
    ...(today ? {} : { month: "short", day: "numeric" }),
    hour: "numeric",
    minute: "2-digit",
    second: withSeconds ? "2-digit" : undefined,
  });
  return h("time", { datetime: date.toISOString(), title: date.toLocaleString() }, text);
}

export function outsideLink(url, text) {
  const safe = /^https?:\/\//.test(url ?? "");
  return safe ? h("a", { href: url, target: "_blank", rel: "noreferrer" }, `${text} ↗`) : text;
}
