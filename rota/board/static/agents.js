// The agents, what they cost, and who worked on what.

import * as actions from "./actions.js";
import { at, get } from "./api.js";
import { h, list, section, show, table } from "./dom.js";
import { counted, duration, label, money, outsideLink, pill, running, stateOf, taskAddress, taskLink, time, tone } from "./words.js";

export function agentsPage() {
  const [dashboard, hints, timeline, note, adding] = [h("div"), h("div.stack"), h("div"), h("div"), h("div.actions")];
  const [agents, services] = [h("tbody"), h("tbody")];
  const team = table(["Agent", "Status", "Task", "Node", "Breaker", "Spend", ""], agents);
  const helpers = section("Services", table(["Service", "Status", "Task", "Node"], services));
  const element = h("div", h("div.toolbar", h("h1", "Agents"), dashboard, adding), hints, team, note,
    section("Timeline", timeline), helpers);

  async function update(status) {
    const [spend, stints] = await Promise.all([get(at`/spend?limit=1000`), get(at`/timeline?limit=300`)]);
    const spent = new Map(spend.items.map((row) => [row.agent, row]));
    const isRunning = stints.items.some((stint) => !stint.ended_at);
    show(dashboard, status.dashboard, (url) => h("span", outsideLink(url, "Ray dashboard")));
    const staffed = status.modules.filter((module) => status.agents.some((agent) => agent.module === module));
    list(adding, staffed, (module) => actions.parallelize(module, status.modules.length > 1 ? `Add an agent to ${module}` : undefined));
    list(hints, status.fleet === "up" ? status.suggestions : [], (hint) => h("p.card.advice", backlogOf(hint)));
    list(agents, status.agents.map((agent) => ({ ...agent, state: stateOf(agent, status), spend: spent.get(agent.name) })), agentRow);
    list(services, status.services.map((one) => ({ ...one, state: stateOf({ ...one, status: one.task ? "working" : "idle" }, status) })), serviceRow);
    team.hidden = helpers.hidden = !status.agents.length;
    const planning = status.planning_usd && `Planning cost another ${money(status.planning_usd)}.`;
    show(note, team.hidden ? "No agent has started yet. `rota up` starts those in rota.toml." : planning, (text) => h(team.hidden ? "p.empty" : "p.meta", text));
    const now = isRunning ? Math.ceil(Date.now() / 5000) * 5000 : 0;
    list(timeline, stints.total ? [{ ...stints, now }] : [], drawTimeline, "Each attempt will appear here as a bar.");
  }
  return { element, update };
}

const backlogOf = ({ module, claimable, free_agents }) =>
  `${module} has at least ${counted(claimable, "task")} ready, and ${counted(free_agents, "free agent")}.`;

export const suggestion = (hint) => h("div.card.advice.actions", h("p", backlogOf(hint)), actions.parallelize(hint.module));

function waitOf({ waiting, waiting_until }) {
  return waiting && h("p.meta", waiting, waiting_until && [" (next try at ", time(waiting_until, true), ")"]);
}

const cell = (name, ...content) => h("td", { "data-label": name }, h("div", ...content));

function agentRow(agent) {
  return h("tr",
    h("th", { scope: "row" }, agent.name),
    cell("Status", pill(agent.state), waitOf(agent)),
    cell("Task", agent.task ? taskLink(agent.task) : "–"),
    cell("Node", agent.node ?? "not running"),
    cell("Breaker", `${agent.consecutive_blocked} of ${agent.limits.max_consecutive_blocked}`),
    cell("Spend", money(agent.spend?.spent_usd ?? 0, agent.spend?.cost_unknown),
      agent.spend?.review_usd > 0 && h("p.meta", `${money(agent.spend.review_usd)} of it for reviews`)),
    h("td", h("div.actions.end",
      agent.tripped && actions.rearm(agent),
      actions.canStart(agent) ? actions.start(agent) : actions.stop(agent))));
}

function serviceRow(service) {
  return h("tr",
    h("th", { scope: "row" }, service.name),
    cell("Status", pill(service.state), waitOf(service), running(service.step)),
    cell("Task", service.task ? taskLink(service.task) : "–"),
    cell("Node", service.node ?? "not running"));
}

function drawTimeline({ items, total, now }) {
  const stints = items.toReversed().map((stint) => ({
    ...stint,
    from: Date.parse(stint.started_at),
    to: stint.ended_at ? Date.parse(stint.ended_at) : now,
  }));
  const first = Math.min(...stints.map((stint) => stint.from));
  const last = Math.max(...stints.map((stint) => stint.to), first + 1);
  const share = (ms) => `${(100 * ms) / (last - first)}%`;
  const bar = ({ task, number, outcome, from, to }) => {
    const title = `${task}, attempt ${number}: ${label(outcome ?? "working")}, ${duration(from, to)}`;
    const style = { left: share(from - first), width: share(to - from) };
    return h(`a.${tone(outcome ?? "working")}`, { href: taskAddress(task), title, "aria-label": title, style }, h("span", task));
  };
  const names = [...new Set(stints.map((stint) => stint.agent))].sort();
  const outcomes = [...new Set(stints.map((stint) => stint.outcome ?? "working"))];
  return h("div.card.padded",
    h("div.timeline",
      names.map((name) => [h("span", name), h("div.lane", stints.filter((s) => s.agent === name).map(bar))]),
      h("span"), h("div.axis", time(first, true), time(last, true))),
    h("p.legend", outcomes.map((outcome) => h(`span.${tone(outcome)}`, label(outcome))),
      total > items.length && `The latest ${items.length} of ${counted(total, "attempt")}`));
}
