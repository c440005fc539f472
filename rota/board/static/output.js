// A reason or a command's output, opened at its first failure, or else at its end.

import { h } from "./dom.js";

const FAILURE = /^[ \t]*(FAILED |FAIL[: \t]|ERROR[: ]|--- FAIL|not ok |error[[:]|E {3}|[●✖✘] |\d+\) |\[ERROR\] |test \S+ \.\.\. FAILED).*/m;

export function output(text) {
  const [, first, rest] = text.match(/(.*)\n?([^]*)/);
  if (!rest.trim()) return h("p.prose", first);
  const found = rest.match(FAILURE);
  const mark = found && h("mark", found[0]);
  const parts = found ? [rest.slice(0, found.index), mark, rest.slice(found.index + found[0].length)] : [rest];
  const box = h("pre.reason", { tabindex: 0 }, parts);
  const onceLaidOut = new ResizeObserver(() => {
    if (!box.clientHeight) return;
    box.scrollTop = mark ? mark.offsetTop - box.clientHeight / 3 : box.scrollHeight;
    onceLaidOut.disconnect();
  });
  onceLaidOut.observe(box);
  return [h("p.prose", first), box];
}
