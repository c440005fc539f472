// Reading one file's patch into rows, each with its line numbers. A removed line is `at` the one that follows it.

const KINDS = { "+": "added", "-": "removed", " ": "same" };
const HEADER = /^(diff --git|index |--- |\+\+\+ |new file mode 100644|similarity|rename )/;

export function rowsOf(patch) {
  const rows = [];
  let [before, after] = [null, null];
  for (const line of patch.replace(/\n$/, "").split("\n")) {
    const hunk = line.match(/^@@ -(\d+)\S* \+(\d+)(,0 )?/);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2]) + (hunk[3] ? 1 : 0)];
    if (line.startsWith("diff --git ")) before = after = null;
    const kind = before === null ? "note" : (KINDS[line[0]] ?? "note");
    if (before === null && HEADER.test(line)) continue;
    const [was, is] = [kind === "same" || kind === "removed", kind === "same" || kind === "added"];
    rows.push({ kind, line, at: after, before: was && before++, after: is && after++ });
  }
  return rows;
}
