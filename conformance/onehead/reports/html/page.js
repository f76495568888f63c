// The page can be read without this. It adds Escape, opens what a link points at, and keeps the
// focus in view.
(() => {
  let origin = null;

  function reveal() {
    const target = document.getElementById(location.hash.slice(1));
    if (!target?.matches("details")) return;
    for (let box = target; box; box = box.parentElement.closest("details")) box.open = true;
    target.scrollIntoView();
    const summary = target.querySelector("summary");
    summary.focus({ preventScroll: true });
    uncover(summary);
  }

  // A browser takes what lies under a heading that stays in view for being in view itself.
  function uncover(element) {
    const { left, top } = element.getClientRects()[0];
    const cover = document.elementFromPoint(left + 2, top + 2)?.closest("h2, summary");
    if (!cover || cover.contains(element)) return;
    const lowest = element.closest("details.card")?.querySelector("summary");
    const edge = lowest && lowest !== element ? lowest : cover;
    scrollBy(0, top - edge.getBoundingClientRect().bottom - 6);
  }

  addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (!link) return;
    origin = link;
    // The browser moves the focus itself, and has no event for a link that is followed twice.
    setTimeout(reveal);
  });
  addEventListener("hashchange", reveal);
  reveal();

  addEventListener("focusin", ({ target }) => {
    if (target.matches("main > section :focus-visible")) uncover(target);
  });

  addEventListener("keydown", (event) => {
    const box = event.key === "Escape" && document.activeElement.closest("details[open]");
    if (!box) return;
    event.preventDefault();
    box.open = false;
    const cameFrom = box.id && origin?.hash === `#${box.id}` ? origin : null;
    (cameFrom ?? box.querySelector("summary")).focus();
    if (cameFrom) origin = null;
  });
})();
