// Serves a JavaScript or TypeScript function: node node.mjs FILE FUNCTION
import { resolve } from "node:path";
import { Caller, Unfit } from "./node_calls.mjs";
import { moveClocks } from "../../../core/clocks/node_clock.cjs";
import { Guard } from "./node_guard.mjs";
import { Callee } from "./node_modes.mjs";
import { loadModule } from "./node_load.mjs";
import { heldStore } from "./node_stores.mjs";

const write = process.stdout.write.bind(process.stdout);
const send = (line, mark = "onehead") => new Promise((sent) => write(`\n\x1e${mark} ${line}\n`, sent));
process.stdout.write = process.stderr.write.bind(process.stderr);

async function loadCaller(file, name, clock) {
  const module = await loadModule(file);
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
    samples: lookUp("samples"),
    allowText: lookUp("allow_text") ?? lookUp("allowText"),
  };
  return new Caller(new Callee(found, owner, method), glue, clock);
}

/** The wall clock is wherever it is put. The monotonic ones follow it, but only ahead. */
function movedClock(start) {
  const trueTime = Date.now;
  let [wall, steady] = [start ? start - trueTime() / 1000 : 0, 0];
  const clock = {
    wasRead: false,
    set(moment) {
      const next = moment - trueTime() / 1000;
      [wall, steady] = [next, steady + Math.max(0, next - wall)];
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
const [setup, environment] = [JSON.parse(process.env.ONEHEAD_SETUP), { ...process.env }];
const clock = movedClock(setup.loads_at);
const guard = new Guard(setup, (what, line) => send(JSON.stringify({ [what]: line }), "guard"));

/** With the variables that the target has set, since some may be secrets. */
function tell(facts) {
  const changed = Object.entries(process.env).filter(([key, text]) => environment[key] !== text);
  return send(JSON.stringify({ ...facts, environment: Object.fromEntries(changed) }));
}

try {
  const watcher = setup.role === "main" && (await (await import("./node_source.mjs")).watch(resolve(file)));
  const caller = await guard.load(() => loadCaller(file, name, clock));
  if (watcher) watcher.loaded();
  const facts = { source: { file: resolve(file) }, takes_one: caller.takesOne, samples: caller.samples, allow_text: caller.allowText };
  await tell({ clock: true, facts, holds: heldStore() });
  for await (const line of lines(process.stdin)) {
    const request = JSON.parse(line);
    const holds = request.strict && heldStore();
    if (request.follow && watcher) watcher.followLines();
    if (request.source || request.follow) await tell(watcher ? watcher.report() : {});
    else if (holds) await send(JSON.stringify({ id: request.id, holds, declined: holds }));
    else await send(await guard.call(request, () => caller.answer(request, watcher)));
  }
} catch (error) {
  if (!(error instanceof Unfit)) throw error;
  await tell({ unfit: error.message });
}
process.exit(0);
