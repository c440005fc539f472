// The limits, which can be changed while the fleet runs.

import { at, send } from "./api.js";
import { act, submitter } from "./controls.js";
import { field, h } from "./dom.js";
import { LIMITS } from "./words.js";

// Each limit's unit, meaning and step.
const FIELDS = {
  max_consecutive_blocked: ["", "An agent stops after this many blocked tasks in a row. Raising it rearms nobody.", 1],
  max_gate_corrections: ["", "How often the gates may send a task back. The rejection after that blocks it.", 1],
  task_budget_usd: [", in dollars", "For all of one task's attempts and reviews.", "any"],
  project_budget_usd: [", in dollars", "A task starts only if its whole budget fits in what is left.", "any"],
  attempt_timeout: [", in seconds", "For each attempt, set-up and QA run.", "any"],
  max_coder_time: [", in seconds", "For all of one task's attempts whose cost is unknown.", "any"],
  max_agents: ["", "No agent is added beyond this.", 1],
};

export function settingsPage() {
  const inputs = Object.entries(FIELDS).map(([name, [, , step]]) =>
    h("input", { name, type: "number", step, min: 0, required: true }));
  const save = submitter("Save");
  const edited = (input) => input.value !== input.defaultValue;
  const form = h("form.card.padded.stack", { onsubmit },
    h("div.pair", inputs.map((input) => field(LIMITS[input.name] + FIELDS[input.name][0], input, FIELDS[input.name][1]))),
    h("div.actions.end", save));
  const element = h("div.narrow", h("div.toolbar", h("h1", "Settings")), form,
    h("p.meta", "A change reaches every agent at once, and holds until that key changes in `rota.toml`."));

  // Only what was edited is sent, so a limit that someone else has just changed stays.
  function onsubmit(event) {
    event.preventDefault();
    const body = Object.fromEntries(inputs.filter(edited).map((input) => [input.name, input.valueAsNumber]));
    act(save, async () => {
      update({ limits: await send(at`/settings`, body, "PATCH") });
      form.reset();
      return "Saved.";
    });
  }

  function update({ limits }) {
    for (const input of inputs) {
      const [inForce, follows] = [String(limits[input.name]), !edited(input)];
      if (input.defaultValue === inForce) continue;
      input.defaultValue = inForce;
      if (follows) input.value = inForce;
    }
  }
  return { element, update };
}
