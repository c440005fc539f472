// A task's change, file by file, with the comments on its lines.

import { at, get } from "./api.js";
import { commentForm, drawComment, isBeingWritten } from "./comments.js";
import { changed } from "./controls.js";
import { h, list, typingPlace } from "./dom.js";
import { LACKS } from "./evidence.js";
import { rowsOf } from "./patch.js";
import { counted, number, sentence } from "./words.js";

const MOST_LINES = 10_000;

export function changeOf(id) {
  const element = h("div.stack");
  let [asked, shown, files, comments] = [undefined, undefined, [], []];

  async function update(task) {
    comments = task.comments;
    files.forEach((file) => file.showComments());
    const wanted = `${task.commit} ${task.proof}`; // the proof, with its marks, comes after the commit
    if (wanted === asked) return;
    asked = wanted;
    const replaced = files.length > 0 && shown !== task.commit && task.status !== "merged" && h("p.card.advice", { role: "status" }, "The change has been replaced since you opened this page. This is the new one.");
    if (!element.firstChild) element.replaceChildren(h("p.empty", "Reading the diff…"));
    try {
      const diff = await get(at`/tasks/${id}/files`);
      if (wanted !== asked) return;
      files = diff.files.map((file) => fileOf(id, diff.commit, file, () => comments));
      const typing = typingPlace();
      element.replaceChildren(...[replaced, ...files.map((file) => file.element)].filter(Boolean));
      typing.resume();
      shown = diff.commit;
      changed();
      if (!files.length) element.append(h("p.empty", diff.commit ? "No change." : "No commit yet."));
    } catch (error) {
      if (wanted !== asked) return;
      asked = undefined; // the next update reads it again
      shown = undefined;
      element.replaceChildren(failure(error, changed));
    }
  }
  return { element, update, shows: (commit) => commit === shown };
}

function failure(error, retry) {
  return h("p.empty.refusal", `${sentence(error.message)}. `, h("button.link", { onclick: retry }, "Try again"));
}

function fileOf(id, commit, { path, added, removed, renamed_from, generated, patch, gaps }, allComments) {
  const [body, threads] = [h("div.scrolls"), new Map()];
  const counts = added === null ? h("span", "binary") : [h("span.ok", `+${number(added)}`), " ", h("span.bad", `−${number(removed)}`)];
  const element = h("details.card.diff", { open: patch !== null, ontoggle: () => element.open && !body.firstChild && load() },
    h("summary", renamed_from && [h("code", renamed_from), " → "], h("code", path), " ", counts,
      patch === null && h("span.plain", generated ? " generated" : added !== null && " folded"),
      gaps.length > 0 && h("span.warn", " ? marks lines that no test is known to need")),
    body);
  let lines = new Map();

  async function load() {
    body.replaceChildren(h("p.empty", "Reading the diff…"));
    try {
      const diff = await get(at`/tasks/${id}/files?path=${path}`);
      if (diff.commit !== commit) throw new Error("the change has been replaced");
      draw(diff.files[0].patch);
      changed();
    } catch (error) {
      body.replaceChildren(failure(error, load));
    }
  }

  function draw(text) {
    const rows = rowsOf(text);
    lines = new Map();
    body.replaceChildren(h("table", { onkeydown: moveByArrows }, h("tbody", rows.slice(0, MOST_LINES).map(drawRow))));
    if (rows.length > MOST_LINES) body.append(h("p.empty", `${counted(rows.length - MOST_LINES, "more line")} not shown; git show ${commit.slice(0, 12)} prints them.`));
    body.querySelector("td > button")?.removeAttribute("tabindex");
    lines.forEach(({ place, around }) => isBeingWritten(id, place, around) && compose(place));
    showComments();
  }

  function drawRow({ kind, line, at: number, before, after }, index, rows) {
    if (kind === "note") return h("tr.note", h("td"), h("td"), h("td", new Text(line)));
    const place = { commit, path, side: after ? "new" : "old", number: after || before, code: line.slice(1) };
    const name = `Comment on ${after ? "" : "removed "}line ${place.number}`;
    const open = h("button", { tabindex: -1, "aria-label": name, title: name, onclick: () => compose(place).focus() }, place.number);
    const gap = kind !== "same" && gaps.find(({ first, last }) => !first || (first <= number && number <= last));
    const row = h(`tr.${kind}${gap ? ".unneeded" : ""}`, { title: gap && `${LACKS[gap.lack]} this line` },
      h("td", after ? before : open), h("td", after && open), h("td", new Text(line)));
    lines.set(keyOf(place), { row, place, open, around: [-1, 0, 1].map((by) => rows[index + by]?.line) });
    return row;
  }

  function threadAt(key) {
    if (!threads.has(key)) {
      const [stored, writing] = [h("div.stack"), h("div")];
      threads.set(key, { stored, writing, row: h("tr.thread", h("td", { colspan: 3 }, h("div", stored, writing))) });
      lines.get(key).row.after(threads.get(key).row);
    }
    return threads.get(key);
  }

  function compose(place) {
    const { writing } = threadAt(keyOf(place));
    const { open, around } = lines.get(keyOf(place));
    function close() {
      if (writing.contains(document.activeElement)) open.focus({ preventScroll: true });
      writing.replaceChildren();
    }
    if (!writing.firstChild) writing.append(commentForm(id, place, around, close));
    return writing.querySelector("textarea");
  }

  function showComments() {
    // A landing gives the same lines another commit.
    const isHere = (line) => line.commit === commit || lines.get(keyOf(line))?.place.code === line.code;
    const own = allComments().filter(({ line }) => line.path === path && isHere(line));
    const byLine = Map.groupBy(own, ({ line }) => keyOf(line));
    for (const key of new Set([...byLine.keys(), ...threads.keys()])) {
      if (lines.has(key)) list(threadAt(key).stored, byLine.get(key) ?? [], (comment) => drawComment(id, comment));
    }
  }

  if (patch !== null) draw(patch);
  return { element, showComments };
}

const keyOf = ({ side, number }) => `${side} ${number}`;

// A file is one stop for the Tab key, and the arrows move between its lines.
function moveByArrows(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !event.target.matches("td > button")) return;
  const buttons = [...event.currentTarget.querySelectorAll("td > button")];
  event.preventDefault();
  buttons[buttons.indexOf(event.target) + step]?.focus();
}
