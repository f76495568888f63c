// Serves a JavaScript or TypeScript function: node node.mjs FILE FUNCTION
import { resolve } from "node:path";
import { Caller, Unfit, stackOf } from "./node_calls.mjs";
import { moveClocks } from "../../../core/clocks/node_clock.mjs";
import { Callee } from "./node_modes.mjs";
import { loadModule } from "./node_load.mjs";

const write = process.stdout.write.bind(process.stdout);
const send = (line) => new Promise((sent) => write(`\n\x1eonehead ${line}\n`, sent));
process.stdout.write = process.stderr.write.bind(process.stderr);

async function loadCaller(file, name, clock) {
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
  const method = found === undefined && owner?.prototype?.[rest.at(-1)] ? rest.at(-1) : undefined;
  if (method) found = owner;
  if (found === undefined) {
    const names = Object.keys({ ...module.default, ...module }).join(", ") || "nothing";
    throw new Unfit(`${file} does not export ${name}. It exports: ${names}`);
  }
  if (typeof found !== "function") throw new Unfit(`${name} is a ${typeof found}, not a function`);
  const glue = {
    toNative: lookUp("to_native") ?? lookUp("toNative"),
    fromNative: lookUp("from_native") ?? lookUp("fromNative"),
    accepts: lookUp("accepts"),
  };
  return new Caller(new Callee(found, owner, method), glue, clock);
}

/** The wall clock is wherever a case puts it. The monotonic ones follow it, but only ahead. */
function movedClock(shift) {
  const trueTime = Date.now;
  let [wall, steady] = [shift, 0];
  const clock = {
    shift,
    wasRead: false,
    set(moment) {
      const next = moment === undefined ? clock.shift : moment - trueTime() / 1000;
      [wall, steady, clock.wasRead] = [next, steady + Math.max(0, next - wall), false];
    },
  };
  const reading = (seconds) => () => {
    clock.wasRead = true;
    return seconds();
  };
  moveClocks(reading(() => wall), reading(() => steady));
  return clock;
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
const clock = movedClock(shift);
try {
  const isMain = process.env.ONEHEAD_ROLE === "main";
  const watcher = isMain && (await (await import("./node_source.mjs")).watch(resolve(file)));
  const caller = await loadCaller(file, name, clock);
  if (watcher) watcher.loaded(name);
  clock.shift += idle;
  const facts = { source: { file: resolve(file) }, takes_one: caller.takesOne };
  await send(JSON.stringify({ clock: true, facts }));
  for await (const line of lines(process.stdin)) {
    const request = JSON.parse(line);
    await send(request.source ? JSON.stringify(await watcher.report()) : await caller.answer(request));
  }
} catch (error) {
  if (!(error instanceof Unfit)) throw error;
  await send(JSON.stringify({ unfit: error.message }));
}
process.exit(0);
