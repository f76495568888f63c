// The page can be read without this. It adds Escape, and opens what a link points at.
(() => {
  let origin = null;

  function reveal() {
    const target = document.getElementById(location.hash.slice(1));
    if (!target?.matches("details")) return;
    for (let box = target; box; box = box.parentElement.closest("details")) box.open = true;
    target.scrollIntoView();
    target.querySelector("summary").focus({ preventScroll: true });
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
