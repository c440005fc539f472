// Where the reader is. It lives in the address, so Back and a reload return to it.

export function place() {
  const [, path, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)/s);
  const [, name, rest] = path.match(/([^/]*)\/?(.*)/s);
  return { name, id: decoded(rest), query: new URLSearchParams(query) };
}

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part; // typed by hand, as in #/tasks/100%
  }
}

export const recall = (key) => place().query.get(key) ?? "";

export function remember(values) {
  const { query } = place();
  for (const [key, value] of Object.entries(values)) value ? query.set(key, value) : query.delete(key);
  history.replaceState(history.state, "", `${location.hash.split("?")[0] || "#/"}${query.size ? "?" : ""}${query}`);
}

export const rememberScroll = () => history.replaceState({ scroll: scrollY }, "");
export const restoreScroll = () => scrollTo(0, history.state?.scroll ?? 0);
