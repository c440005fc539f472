// Decisions about the target as a whole: shipping it, and starting it again from the base.

import { at, send } from "./api.js";
import { dialog, opener } from "./controls.js";
import { h } from "./dom.js";
import { readingList } from "./reading.js";
import { commands, counted, outsideLink } from "./words.js";

const lines = (heading, items) => items.length > 0 && [h("p", heading), h("pre.reason", { tabindex: 0 }, items.join("\n"))];

export function ship({ forge }) {
  return opener("Ship", async () => {
    const { target, base, commit, tasks, reading, other_commits, conflicts, steps } = await send(at`/ship`, { dry_run: true });
    if (!commit) return `${base} holds all that ${target} does.`;
    const content = [
      reading.headline && h("p.headline", reading.headline),
      reading.total > 0 && readingList(reading),
      h("p", `${target} has ${counted(tasks.length, "task")} that ${base} lacks.`),
      lines("It also has these commits, which are no task's:", other_commits),
      lines(`It conflicts with ${base} in:`, conflicts),
      steps.length > 0 && h("p", "Type these in the project's folder:"),
      commands(steps),
    ];
    dialog(`Ship to ${base}`, content, forge !== "git" && "Open or update the pull request", async () => {
      const { url, opened } = await send(at`/ship`, {});
      dialog(`Ship to ${base}`, h("p", outsideLink(url, `The pull request is ${opened ? "open" : "updated"}`)));
    });
  }, "primary");
}

export function rebase({ target, base }) {
  const words = `${target} starts again from ${base}, and the tasks that ${base} lacks land again, through the gates. The old ${target} is kept as a branch.`;
  return opener("Rebase", () => dialog(`Rebase ${target}`, h("p", words), "Start it again", async () => {
    const { tasks, kept_as, left_behind } = await send(at`/rebase`);
    dialog(`Rebase ${target}`, [
      h("p", `Up to ${counted(tasks, "task")} will land again. The old target will be kept as ${kept_as}.`),
      lines("These commits are no task's, and stay there. To keep one, cherry-pick it:", left_behind),
    ]);
  }));
}
