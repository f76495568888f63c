// Watches which code a target runs, to report its constants and the lines that no call reached.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import { Reader } from "./node_constants.mjs";
import { LIBRARY, OWN, Script, USER } from "./node_scopes.mjs";
import { endOf, indexAt } from "./node_tokens.mjs";
import { unreachedIn } from "./node_unreached.mjs";

const ONEHEAD = fileURLToPath(new URL("../../..", import.meta.url));
const LOADERS = /node_modules[\\/](jiti|tsx|esbuild|get-tsconfig)[\\/]/;
const GLUE = ["to_native", "toNative", "from_native", "fromNative", "accepts"];
// What V8 and the compilers add.
const NOT_WRITTEN = /^(<\w+initializer>|__(name|publicField|private\w+|toESM|copyProps)|_interop\w+)$/;
const LIBRARY_CHARACTERS = 2_000_000;
const nothing = () => ({ strings: [], patterns: [], numbers: [], has_sets: false, unreached: [] });

/** Call this before the target is imported, and `loaded` with the target's name once it has been. */
export async function watch(file) {
  const attempt = (action) => {
    try {
      return action();
    } catch {
      return undefined;
    }
  };
  // Node can be built without an inspector.
  const inspector = await import("node:inspector").catch(() => undefined);
  const watcher = attempt(() => new Watcher(new inspector.Session(), realpathSync(file)));
  return {
    loaded: (name) => attempt(() => watcher.loaded(name)),
    report: async () => attempt(() => watcher.report()) ?? nothing(),
  };
}

class Watcher {
  #session;
  #file;
  #name = "";
  #files = new Map();
  #libraryCharacters = 0;

  constructor(session, file) {
    [this.#session, this.#file] = [session, file];
    process.env.JITI_SOURCE_MAPS ??= "true";
    session.connect();
    this.#post("Profiler.enable");
    this.#post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  }

  /** A session in the same thread answers at once. */
  #post(method, parameters) {
    let answer;
    this.#session.post(method, parameters, (_, result) => (answer = result));
    return answer;
  }

  loaded(name) {
    this.#name = name.split(".")[0];
    this.#takeCounts();
    for (const { functions } of this.#files.values()) functions.clear();
  }

  /** V8 starts again from zero each time. */
  #takeCounts() {
    for (const { scriptId, url, functions } of this.#post("Profiler.takePreciseCoverage").result) {
      const path = url.startsWith("file:") ? fileURLToPath(url) : url;
      const isOurs = path !== this.#file && (path.startsWith(ONEHEAD) || LOADERS.test(path));
      if (isOurs || !isAbsolute(path)) continue;
      const rank = path === this.#file ? OWN : /[\\/]node_modules[\\/]/.test(path) ? LIBRARY : USER;
      if (!this.#files.has(scriptId))
        this.#files.set(scriptId, { scriptId, path, rank, functions: new Map() });
      const known = this.#files.get(scriptId).functions;
      for (const { functionName: name, ranges, isBlockCoverage } of functions) {
        const { startOffset: start, endOffset: end } = ranges[0];
        // A whole file, or the wrapper that jiti gives it.
        if (!name && start <= 1 && functions.every((other) => other.ranges[0].endOffset <= end + 2)) {
          this.#files.get(scriptId).length ??= end;
          continue;
        }
        const key = `${start}-${end}`;
        if (!known.has(key)) known.set(key, { name, start, end, counts: [], hasBlocks: true });
        if (!ranges.some(({ count }) => count) || NOT_WRITTEN.test(name)) continue;
        known.get(key).counts.push(ranges);
        known.get(key).hasBlocks &&= isBlockCoverage;
      }
    }
  }

  /** The text that ran, which a loader may have compiled. */
  #source({ path, length, scriptId }) {
    const written = /\.[cm]?js$/.test(path) && existsSync(path) ? readFileSync(path, "utf8") : undefined;
    if (written && written.length === length) return written;
    // The debugger is slow to start. It stays on, since stopping it would end the counting of blocks.
    this.#post("Debugger.enable");
    this.#post("Debugger.setSkipAllPauses", { skip: true });
    return this.#post("Debugger.getScriptSource", { scriptId })?.scriptSource ?? "";
  }

  #script(file) {
    if (!file.script) {
      const isSpent = file.rank === LIBRARY && this.#libraryCharacters > LIBRARY_CHARACTERS;
      let source = isSpent ? "" : this.#source(file);
      if (file.rank === LIBRARY) {
        if (source.length > LIBRARY_CHARACTERS) source = "";
        this.#libraryCharacters += source.length;
      }
      file.script = new Script(file.path, file.rank, source, (path) => this.#scriptAt(path));
    }
    return file.script;
  }

  #scriptAt(path) {
    const stem = (name) => name.replace(/([\\/]index)?(\.[cm]?[jt]sx?)?$/, "");
    const file = [...this.#files.values()].findLast(
      (one) => one.rank < LIBRARY && stem(one.path).endsWith(stem(path)),
    );
    return file && this.#script(file);
  }

  report() {
    this.#takeCounts();
    const files = [...this.#files.values()].sort((a, b) => a.rank - b.rank);
    const ran = files.flatMap((file) =>
      [...file.functions.values()].filter(({ counts }) => counts.length).map((one) => ({ ...one, file })),
    );
    const own = files.filter(({ rank }) => rank === OWN).map((file) => this.#script(file));
    const written = ran
      .filter(({ file }) => file.rank < LIBRARY)
      .map((one) => ({ ...one, script: this.#script(one.file) }));
    const target = own.flatMap((script) => script.exported(this.#name));
    const entered = withoutGlue(
      written,
      own.flatMap((script) => GLUE.flatMap((name) => script.exported(name))),
      target,
    );
    entered.sort((a, b) => a.file.rank - b.file.rank || (b.name === this.#name) - (a.name === this.#name));

    const reader = new Reader();
    for (const { script, start, end } of entered) reader.readFunction(script, start, end);
    reader.follow(target);
    // Coverage does not say who called whom. A function that was named is taken to be nearer.
    const waiting = ran.filter(({ file }) => file.rank === LIBRARY);
    for (let left = 300; left && waiting.length && !reader.hasEnoughOfLibraries; left--) {
      const nearest = waiting.findIndex(({ name }) => reader.mentioned.has(name));
      const [{ file, start, end }] = waiting.splice(Math.max(0, nearest), 1);
      reader.readFunction(this.#script(file), start, end);
    }
    const unreached = files.flatMap((file) => {
      const some = entered.filter((one) => one.file === file && one.hasBlocks);
      const lines = some.length ? unreachedIn(file.script, some, [...file.functions.values()]) : [];
      return lines.map((line) => ({ file: file.path, line }));
    });
    return { ...nothing(), ...reader.result(), unreached };
  }
}

/** Leaves out the glue, and the functions that only the glue leads to. */
function withoutGlue(functions, glue, target) {
  const extent = ({ script, first, keyword, body }) => ({
    script,
    start: (first ?? keyword).start,
    end: (first ? endOf(first) : body.close).start,
  });
  const extents = (bindings) => bindings.filter(({ first, body }) => first || body).map(extent);
  const ofGlue = ledTo(extents(glue));
  const isIn = (places, one) =>
    places.some(({ script, start, end }) => script === one.script && start < one.end && one.start <= end);
  const others = functions.filter((one) => !isIn(ofGlue, one) && !GLUE.includes(one.name.split(".").at(-1)));
  if (!ofGlue.length) return others;
  const ofTarget = ledTo([...others, ...extents(target)]);
  return functions.filter((one) => isIn(ofTarget, one));

  function ledTo(starts) {
    const [places, seen] = [[...starts], new Set()];
    for (const { script, start, end } of places) {
      const tokens = script.tokens.slice(indexAt(script.tokens, start), indexAt(script.tokens, end));
      const names = tokens.slice(0, 5000).filter(({ kind }) => kind === "name");
      for (const binding of names.flatMap((token) => script.definitions(token, []))) {
        const key = binding.first ?? binding.body;
        if (binding.start === -1 && !seen.has(key) && seen.add(key)) places.push(...extents([binding]));
      }
    }
    return places;
  }
}
