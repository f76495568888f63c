// The page can be read without this. It adds Escape, opens what a link points at, and keeps the
// focus in view.
(() => {
  // Where the reader stood, for each link that was followed, by its target's id.
  const origins = new Map();

  function unfold(element) {
    for (let box = element.closest("details"); box; box = box.parentElement.closest("details")) {
      box.open = true;
    }
  }

  // What has opened or closed since may have moved the link.
  function returnTo({ index, scrolled, top }) {
    const link = document.links[index];
    unfold(link);
    link.focus({ preventScroll: true });
    scrollTo(0, scrolled);
    scrollBy(0, link.getBoundingClientRect().top - top);
  }

  function reveal() {
    const target = document.getElementById(location.hash.slice(1));
    if (!target?.matches("details")) return;
    unfold(target);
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
    const target = link && document.getElementById(link.hash.slice(1));
    if (!target) return;
    const index = [...document.links].indexOf(link);
    const origin = { index, scrolled: scrollY, top: link.getBoundingClientRect().top };
    origins.set(target.id, origin);
    history.replaceState({ ...history.state, origin }, "");
    // The browser moves the focus itself, and has no event for a link that is followed twice.
    setTimeout(reveal);
  });
  addEventListener("click", (event) => {
    const summary = event.target.closest("summary");
    if (!summary) return;
    // Selecting a title ends in a click.
    if (event.detail === 1 && getSelection().toString()) event.preventDefault();
    // A title that was held in view goes back to its card's top, which may be far above.
    else if (summary.matches(".card > *")) setTimeout(() => summary.scrollIntoView({ block: "nearest" }));
  });
  // Back by itself leaves the focus behind, or takes it to the top of the earlier address.
  addEventListener("hashchange", () => (history.state?.origin ? returnTo(history.state.origin) : reveal()));
  reveal();

  addEventListener("focusin", ({ target }) => {
    if (target.matches("main > section :focus-visible")) uncover(target);
  });

  addEventListener("keydown", (event) => {
    const box = event.key === "Escape" && document.activeElement.closest("details[open]");
    if (!box) return;
    event.preventDefault();
    box.open = false;
    if (origins.has(box.id)) returnTo(origins.get(box.id));
    else box.querySelector("summary").focus();
    origins.delete(box.id);
  });
})();
