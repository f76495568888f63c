// The clock itself is CommonJS, so that `--require` can load it in any version of Node.
import clock from "./node_clock.cjs";

export const { moveClocks } = clock;
