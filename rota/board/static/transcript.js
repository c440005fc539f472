// What a task's coders printed. Text is only ever added to it, so a selection in it stays.

import { at, pieces, request } from "./api.js";
import { h } from "./dom.js";

const MOST_CHARACTERS = 300_000;
const BLOCK = 4000; // characters. A browser lays out again only the block that has changed.

export function transcriptOf(id, signal) {
  const cut = h("p.meta", { hidden: true }, "Only the end is shown; `rota logs` has it all.");
  const box = h("pre.card.transcript", { tabindex: 0, "data-empty": "Nothing yet." });
  let [reading, asked, latest, received, size] = [null, "", null, "", 0];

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
    if (!piece.startsWith(known)) [fresh, received, size, box.textContent] = [received.slice(0, offset) + piece, "", 0, ""];
    if (!fresh) return;
    const followsEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 40 && getSelection().isCollapsed;
    write((received.endsWith("\r") ? "\r" : "") + fresh);
    received += fresh;
    if (followsEnd) box.scrollTop = box.scrollHeight;
  }

  // After a carriage return, a line is written again.
  function write(output) {
    output.split("\n").forEach((part, index) => {
      const line = part.replace(/\r+$/, "");
      if (index) append("\n");
      if (line.includes("\r") && box.lastChild) {
        const text = box.lastChild.firstChild;
        const start = text.data.lastIndexOf("\n") + 1;
        size -= text.length - start;
        text.deleteData(start, text.length);
      }
      for (let from = line.lastIndexOf("\r") + 1; from < line.length; from += BLOCK) append(line.slice(from, from + BLOCK));
    });
    while (size > MOST_CHARACTERS) {
      size -= box.firstChild.firstChild.length;
      box.firstChild.remove();
      cut.hidden = false;
    }
  }

  // A block ends with a line, unless that line is longer than any reader's screen.
  function append(words) {
    const text = box.lastChild?.firstChild;
    const isFull = !text || (text.length >= BLOCK && (text.data.endsWith("\n") || text.length >= 4 * BLOCK));
    if (isFull) box.append(h("div", new Text(words)));
    else text.appendData(words);
    size += words.length;
  }
  document.addEventListener("visibilitychange", () => latest && update(latest), { signal });
  return { element: [box, cut], update };
}
