// A press counts only if it was aimed. The second half of a double click is not, and nor is a
// press on a button that has just moved under a pointer at rest.

const SETTLE_MS = 1000;
const JITTER_PX = 6;

let pointer = null;
let hovered = null;
let doubt = null; // when and where presses stopped counting, and the button last pressed

const under = () => pointer && (document.elementFromPoint(pointer.x, pointer.y)?.closest("button") ?? null);

function track({ clientX: x, clientY: y }) {
  pointer = { x, y };
  hovered = under();
}

function noticeShift() {
  const now = under();
  if (now && now !== hovered) doubt = { ...doubt, ...pointer, at: performance.now() };
  hovered = now;
}

function screen(event) {
  const button = event.target.closest("button[data-decides]");
  if (!button) return;
  const { clientX: x, clientY: y } = event;
  const isFresh = doubt && performance.now() - doubt.at < SETTLE_MS;
  const hasNotMoved = event.detail > 0 && Math.hypot(x - doubt?.x, y - doubt?.y) <= JITTER_PX;
  if (isFresh && (hasNotMoved || button === doubt.button)) {
    event.preventDefault();
    event.stopPropagation();
    button.animate({ opacity: [0.4, 1] }, SETTLE_MS);
  } else {
    doubt = { x, y, button, at: performance.now() };
  }
}

// After a refusal nothing has happened, so the next press is a new try.
export const allowRetry = () => (doubt = null);

addEventListener("pointermove", track);
addEventListener("pointerdown", track);
addEventListener("scroll", () => (hovered = under()), true);
addEventListener("click", screen, true);
new MutationObserver(noticeShift).observe(document.body, { subtree: true, childList: true, attributeFilter: ["hidden", "open"] });
