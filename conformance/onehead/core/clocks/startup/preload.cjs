// Node runs this at start-up when `probe` names it in NODE_OPTIONS.
// The file that ONEHEAD_CLOCK names holds the seconds by which the wall clock is off, as one double.
// It stays open, which is how `probe` knows that the clock moves.
const { existsSync, openSync, readSync } = require("fs");
const { moveClocks } = require("../node_clock.cjs");

if (existsSync(process.env.ONEHEAD_CLOCK || "")) {
  const file = openSync(process.env.ONEHEAD_CLOCK, "r");
  const offset = new Float64Array(1);
  const realNow = Date.now;
  let readAt;
  moveClocks(() => {
    // Date.now() is called in hot loops, so the file is read at most once a millisecond.
    if (readAt !== realNow()) readSync(file, offset, 0, 8, 0);
    readAt = realNow();
    return offset[0];
  });
}
