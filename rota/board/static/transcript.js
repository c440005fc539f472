// What a task's coders printed. Text is only ever added to it, so a selection in it stays.

import { at, pieces, request } from "./api.js";
import { h } from "./dom.js";

const MOST_CHARACTERS = 300_000;

export function transcriptOf(id, signal) {
  const [text, cut] = [new Text(), h("p.meta", { hidden: true }, "Only the end is shown; rota logs has it all.")];
  const box = h("pre.card.transcript", { tabindex: 0, "data-empty": "Nothing yet." }, text);
  let [reading, asked, latest, received] = [null, "", null, ""];

  // A browser has six connections for a server, so one is held only while a coder is being watched.
  async function update(task) {
    const { attempts } = (latest = task);
    const follow = !document.hidden && attempts.some((attempt) => !attempt.ended_at);
    const wanted = `${follow} ${attempts.filter((attempt) => attempt.ended_at).length}`;
    if (wanted === asked || !attempts.length) return;
    asked = wanted;
    reading?.abort();
    const own = (reading = new AbortController());
    try {
      const options = { signal: AbortSignal.any([signal, own.signal]) };
      let offset = 0;
      box.dataset.empty = "Nothing yet.";
      for await (const piece of pieces(await request(at`/tasks/${id}/logs?follow=${follow}&returns=true`, options))) {
        take(piece, offset);
        offset += piece.length;
      }
      if (follow && own === reading) asked = "";
    } catch {
      box.dataset.empty = "It can't be read just now.";
      if (own === reading) asked = ""; // the next update reads it again
    }
  }

  // Each reading starts from the beginning, and mostly repeats what is on show.
  function take(piece, offset) {
    const known = received.slice(offset, offset + piece.length);
    let fresh = piece.slice(known.length);
    if (!piece.startsWith(known)) [fresh, received, text.data] = [received.slice(0, offset) + piece, "", ""];
    const followsEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 40 && getSelection().isCollapsed;
    write((received.endsWith("\r") ? "\r" : "") + fresh);
    received += fresh;
    if (followsEnd) box.scrollTop = box.scrollHeight;
  }

  // After a carriage return, a line is written again.
  function write(output) {
    const lines = output.split("\n").map((line) => line.replace(/\r+$/, ""));
    if (lines[0].includes("\r")) text.deleteData(text.data.lastIndexOf("\n") + 1, text.length);
    text.appendData(lines.map((line) => line.slice(line.lastIndexOf("\r") + 1)).join("\n"));
    if (text.length > MOST_CHARACTERS) {
      text.deleteData(0, text.length - MOST_CHARACTERS);
      cut.hidden = false;
    }
  }
  document.addEventListener("visibilitychange", () => latest && update(latest), { signal });
  return { element: [box, cut], update };
}
