// The way through a night's work: tasks that wait for you, the reading list, then the rest that is not shipped.

import { at, get } from "./api.js";
import { taskAddress } from "./words.js";

const seen = () => new Set(JSON.parse(sessionStorage.getItem("seen") ?? "[]"));
// A task that waits is new each time. One that was seen ready to land is not new once it has.
const landedMark = ({ id }) => JSON.stringify([id]);
const mark = (task) => (task.status === "merged" ? landedMark(task) : JSON.stringify([task.id, task.commit, task.since]));

export function noteSeen(task) {
  const marks = [mark(task), ...(task.status === "passed" ? [landedMark(task)] : [])];
  sessionStorage.setItem("seen", JSON.stringify([...new Set([...seen(), ...marks])]));
}

export async function reviewNext() {
  const [needs, merged, { reading }] = await Promise.all([get(at`/needs?limit=1000`), get(at`/tasks?status=merged&limit=1000`), get(at`/status?limit=100`)]);
  const listed = reading.items.filter(({ held }) => !held).map(({ task, status }) => ({ id: task, status }));
  const landed = merged.items.filter((task) => task.commit && !task.shipped).toReversed();
  const already = seen();
  const next = [...needs.items.map((need) => need.task), ...listed, ...landed].find((task) => task && !already.has(mark(task)));
  if (next) noteSeen(next);
  else sessionStorage.removeItem("seen");
  location.hash = next ? taskAddress(next.id) : "#/";
  return !next && "That was all there is to review.";
}
