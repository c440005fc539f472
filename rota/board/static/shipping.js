// Decisions about the target as a whole: shipping it, and starting it again from the base.

import { at, projectAddress, request, send } from "./api.js";
import { dialog, opener } from "./controls.js";
import { h, toast } from "./dom.js";
import { readingList } from "./reading.js";
import { commands, counted, outsideLink } from "./words.js";

const lines = (heading, items) => items.length > 0 && [h("p", heading), h("pre.reason", { tabindex: 0 }, items.join("\n"))];

// The server may have to test the merge first, which takes as long as QA does.
async function shipment(body) {
  const slow = setTimeout(() => toast("Checking the merge. If it has not passed QA, that runs now."), 3000);
  try {
    return await (await request(at`/ship`, { method: "POST", body, signal: new AbortController().signal })).json();
  } finally {
    clearTimeout(slow);
  }
}

export function ship({ forge }) {
  return opener("Ship", async () => {
    const { target, base, commit, tasks, reading, other_commits, problem, warnings, ship_first, steps } = await shipment({ dry_run: true });
    if (!commit) return [`${base} holds all that ${target} does.`, ...warnings].join(" ");
    const content = [
      reading.headline && h("p.headline", reading.headline),
      reading.total > 0 && readingList(reading),
      h("p", `${target} has ${counted(tasks.length, "task")} that ${base} lacks.`),
      lines("It also has these commits, which are no task's:", other_commits),
      ship_first.map(({ project, reason }) => h("p.concern", "Ship ", h("a", { href: projectAddress(project) }, project), ` first: ${reason}.`)),
      warnings.map((warning) => h("p", warning)),
      lines("It can't be shipped:", problem ? [problem] : []),
      steps.length > 0 && h("p", "Type these in the project's folder:"),
      commands(steps),
    ];
    dialog(`Ship to ${base}`, content, forge !== "git" && !problem && "Open or update the pull request", async () => {
      const { url, opened } = await shipment({});
      dialog(`Ship to ${base}`, h("p", outsideLink(url, `The pull request is ${opened ? "open" : "updated"}`)));
    });
  }, "primary");
}

export function rebase({ target, base }) {
  const words = `${target} starts again from ${base}, and the tasks that ${base} lacks land again, through the gates. The old ${target} is kept as a branch.`;
  return opener("Rebase", () => dialog(`Rebase ${target}`, h("p", words), "Start it again", async () => {
    const { tasks, kept_as, left_behind, carried } = await send(at`/rebase`);
    dialog(`Rebase ${target}`, [
      h("p", `Up to ${counted(tasks, "task")} will land again. The old target will be kept as ${kept_as}.`),
      lines("These commits are no task's, and are carried over:", carried),
      lines("These can't be carried over, and stay there. To keep one, cherry-pick it:", left_behind),
    ]);
  }));
}
