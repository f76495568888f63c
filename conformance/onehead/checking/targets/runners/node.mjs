// Serves a JavaScript or TypeScript function: node node.mjs FILE FUNCTION
import { resolve } from "node:path";
import { Caller, Unfit, stackOf } from "./node_calls.mjs";
import { moveClocks } from "../../../core/clocks/node_clock.mjs";
import { loadModule } from "./node_load.mjs";

const write = process.stdout.write.bind(process.stdout);
const send = (line) => new Promise((sent) => write(`\n\x1eonehead ${line}\n`, sent));
process.stdout.write = process.stderr.write.bind(process.stderr);

async function loadCaller(file, name) {
  let module;
  try {
    module = await loadModule(resolve(file));
  } catch (error) {
    throw error instanceof Unfit ? error : new Unfit(`could not import ${file}\n${stackOf(error)}`);
  }
  // A CommonJS file's exports arrive under `default`.
  const lookUp = (key) => module[key] ?? module.default?.[key];
  const [first, ...rest] = name.split(".");
  let [owner, found] = [module, lookUp(first)];
  if (found === undefined && module.default?.name === name) found = module.default;
  if (name === "default") found = typeof module === "function" ? module : (found?.default ?? found);
  for (const key of rest) [owner, found] = [found, found?.[key]];
  if (found === undefined) {
    const names = Object.keys({ ...module.default, ...module }).join(", ") || "nothing";
    throw new Unfit(`${file} does not export ${name}. It exports: ${names}`);
  }
  if (typeof found !== "function") throw new Unfit(`${name} is a ${typeof found}, not a function`);
  const toNative = lookUp("to_native") ?? lookUp("toNative");
  return new Caller(found.bind(owner), toNative, lookUp("from_native") ?? lookUp("fromNative"));
}

async function* lines(stream) {
  let pending = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    const parts = chunk.split("\n");
    parts[0] = pending + parts[0];
    pending = parts.pop();
    yield* parts;
  }
}

// Without a timer, a promise that never settles would end the process instead of hanging it.
setInterval(() => {}, 2 ** 30);
const [file, name] = process.argv.splice(2);
const [shift, idle] = process.env.ONEHEAD_CLOCK_SHIFT.split(" ").map(Number);
let passed = 0;
if (shift || idle) moveClocks(() => shift + passed, () => passed);
try {
  const caller = await loadCaller(file, name);
  passed = idle;
  await send(JSON.stringify({ clock: true, source: { file: resolve(file) } }));
  for await (const line of lines(process.stdin)) await send(await caller.answer(JSON.parse(line)));
} catch (error) {
  if (!(error instanceof Unfit)) throw error;
  await send(JSON.stringify({ unfit: error.message }));
}
process.exit(0);
