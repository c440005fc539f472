// A list that is read a page at a time. Its page is part of the reader's place.

import { get } from "./api.js";
import { changed } from "./controls.js";
import { h } from "./dom.js";
import { recall, remember } from "./place.js";
import { number } from "./words.js";

const PAGE = 25;

// A new page is read from its start. The buttons stay in view, and keep the focus also at either end.
export function pager(key, items) {
  const offset = () => Math.min(Math.max(parseInt(recall(key)) || 0, 0), 1e9);
  let isTurning = false;
  const turn = (by) => ({ currentTarget }) => {
    if (currentTarget.ariaDisabled === "true") return;
    remember({ [key]: Math.max(offset() + by, 0) });
    isTurning = true;
    changed();
  };
  const back = h("button", { onclick: turn(-PAGE), "aria-label": "Previous page" }, "‹");
  const next = h("button", { onclick: turn(PAGE), "aria-label": "Next page" }, "›");
  const range = h("span.meta");
  const element = h("div.pager", { hidden: true }, back, range, next);

  // With no address, the list is known to be empty.
  async function read(url) {
    const [from, here] = [offset(), location.hash];
    const page = url ? await get(`${url}${url.includes("?") ? "&" : "?"}offset=${from}&limit=${PAGE}`) : { items: [], total: 0 };
    if (from && from >= page.total && here === location.hash) {
      remember({ [key]: Math.max(Math.ceil(page.total / PAGE) - 1, 0) * PAGE });
      return read(url);
    }
    range.textContent = `${number(from + 1)}–${number(from + page.items.length)} of ${number(page.total)}`;
    [back.ariaDisabled, next.ariaDisabled] = [!from, from + PAGE >= page.total];
    element.hidden = page.total <= PAGE;
    if (isTurning && from === offset()) {
      isTurning = false;
      items.scrollTop = 0;
      if (items.getBoundingClientRect().top < 0) items.parentElement.scrollIntoView();
    }
    return page;
  }
  return { element, read, rewind: () => remember({ [key]: 0 }) };
}
