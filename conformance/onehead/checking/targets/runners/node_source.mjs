// Records which code a target runs, in the form that python_source.py describes. The parent reads the source.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { SourceMap } from "node:module";
import { isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";

const ONEHEAD = fileURLToPath(new URL("../../..", import.meta.url));
const LOADERS = /node_modules[\\/](jiti|tsx|esbuild|get-tsconfig)[\\/]/;
const GLUE = /(^|\.)(to_native|toNative|from_native|fromNative|accepts)$/;
// What V8 and the compilers add.
const NOT_WRITTEN = /^(<\w+initializer>|__(name|publicField|private\w+|toESM|copyProps)|_interop\w+)$/;
const IDLE = /\/\/.*|\/\*[^]*?\*\/|\b(?:else|try|finally|do)\b/;
const WORK = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`|(?<=[(,=:[!&|?>] ?)\/(?:\\.|[^/\\\n])+\/|[\w$]+/;
// The last group opens an arm of an expression.
const WORDS = new RegExp(`${IDLE.source}|(${WORK.source})|([?:&|])`, "g");

/** Call this before the target is imported, and `loaded` once it has been. */
export async function watch(file) {
  // Node can be built without an inspector.
  const inspector = await import("node:inspector").catch(() => undefined);
  return inspector && new Watcher(new inspector.Session(), realpathSync(file));
}

class Watcher {
  #session;
  #file;
  #scripts = new Map();
  #isFollowing = false;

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

  loaded() {
    this.#takeCounts();
    for (const script of this.#scripts.values()) script.functions.clear();
  }

  /** From now on each call is looked at, which takes time, and what earlier calls ran is new again. */
  followLines() {
    this.#takeCounts();
    this.#isFollowing = true;
    for (const { functions } of this.#scripts.values()) for (const { lately } of functions.values()) lately?.fill(0);
  }

  ranNewLines() {
    return this.#isFollowing && this.#takeCounts();
  }

  /** Returns whether anything new ran. V8 starts again from zero each time. */
  #takeCounts() {
    let isNew = false;
    for (const { scriptId, url, functions } of this.#post("Profiler.takePreciseCoverage").result) {
      const path = url.startsWith("file:") ? fileURLToPath(url) : url;
      const isOwn = path === this.#file;
      if (!isAbsolute(path) || (!isOwn && (path.startsWith(ONEHEAD) || LOADERS.test(path)))) continue;
      const isLibrary = !isOwn && /[\\/]node_modules[\\/]/.test(path);
      const script = this.#scripts.get(scriptId) ?? { scriptId, path, isOwn, isLibrary, functions: new Map() };
      this.#scripts.set(scriptId, script);
      for (const { functionName: name, ranges } of functions) {
        const { startOffset: start, endOffset: end } = ranges[0];
        // A whole file, or the wrapper that jiti gives it.
        if (!name && start <= 1 && functions.every((other) => other.ranges[0].endOffset <= end + 2)) {
          script.length ??= end;
        } else if (ranges.some(({ count }) => count) && !NOT_WRITTEN.test(name)) {
          const entered = script.functions.get(`${start}-${end}`) ?? { name, start, end };
          script.functions.set(`${start}-${end}`, entered);
          if (!isLibrary && mark(entered, ranges)) isNew = true;
        }
      }
    }
    return isNew;
  }

  /** The text that ran, which a loader may have compiled, and the way from it to the file's lines. */
  #text({ path, length, scriptId }) {
    const written = existsSync(path) ? readFileSync(path, "utf8") : "";
    if (/\.[cm]?js$/.test(path) && written.length === length) return [written, lineFinder(written)];
    // The debugger is slow to start. It stays on, since stopping it would end the counting of blocks.
    this.#post("Debugger.enable");
    this.#post("Debugger.setSkipAllPauses", { skip: true });
    const text = this.#post("Debugger.getScriptSource", { scriptId })?.scriptSource ?? "";
    return [text, lineFinder(text, text.startsWith(written))];
  }

  report() {
    this.#takeCounts();
    const report = { files: {}, functions: [], lines: [] };
    for (const script of [...this.#scripts.values()].sort((a, b) => b.isOwn - a.isOwn)) {
      const { path: file, isLibrary: is_library } = script;
      report.files[file] = is_library;
      const all = [...script.functions.values()].sort((a, b) => a.start - b.start);
      if (!all.length) continue;
      const [text, lineAt] = (script.text ??= this.#text(script));
      // tsx names an arrow function after its end.
      const nameOf = ({ name, end }) => name || text.slice(end, end + 20).match(/^, ?"(\w+)"\)/)?.[1];
      const glue = is_library ? [] : all.filter((one) => GLUE.test(nameOf(one)));
      const entered = all.filter((one) => !glue.some(({ start, end }) => start <= one.start && one.end <= end));
      for (const { name, start, end } of entered) {
        report.functions.push({ file, is_library, name, first: lineAt(start), last: lineAt(end - 1) });
      }
      if (!is_library) report.lines.push({ file, ...linesOf(entered, text, lineAt) });
    }
    return report;
  }
}

/** Notes which of a function's characters ran. Inner ranges come after outer ones. */
function mark(entered, ranges) {
  const blank = () => new Uint8Array(entered.end - entered.start);
  const [now, ever, lately] = [blank(), (entered.ever ??= blank()), (entered.lately ??= blank())];
  for (const { startOffset, endOffset, count } of ranges) {
    now.fill(count ? 1 : 0, startOffset - entered.start, endOffset - entered.start);
  }
  let isNew = false;
  for (let at = 0; at < now.length; at++) if (now[at] > lately[at]) isNew = ever[at] = lately[at] = 1;
  return isNew;
}

/** An untaken arm is a branch of a statement that ran. Inner functions come last, and know best. */
function linesOf(entered, text, lineAt) {
  const states = new Map();
  for (const { start, end, ever } of entered) {
    let state = "ran";
    for (const { 1: work, 2: arm, index } of text.slice(start, end).matchAll(WORDS)) {
      if (ever[index]) state = "ran";
      else if (state === "ran" && (work || arm)) state = arm ? "arm" : "missed";
      if (work) states.set(start + index, state);
    }
  }
  const lines = (wanted) => [...new Set([...states].filter(([, state]) => state === wanted).map(([at]) => lineAt(at)))];
  return { ran: lines("ran"), missed: lines("missed"), branches: [...lines("arm"), ...lines("missed")] };
}

/** Node strips types by writing blanks over them, and a compiler leaves a map. */
function lineFinder(text, isAsWritten = true) {
  const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const inline = !isAsWritten && text.slice(text.lastIndexOf("//# sourceMappingURL=data:")).match(/base64,(\S+)/);
  const map = inline && new SourceMap(JSON.parse(Buffer.from(inline[1], "base64").toString()));
  // jiti puts its wrapper on the first line after the map is made.
  const wrapper = text.match(/^\((async )?function \(exports, require[^)]*\) \{ /)?.[0].length ?? 0;
  return (offset) => {
    let [line, beyond] = [0, starts.length];
    while (beyond - line > 1) {
      const middle = (line + beyond) >> 1;
      [line, beyond] = starts[middle] <= offset ? [middle, beyond] : [line, middle];
    }
    return 1 + (map ? (map.findEntry(line, offset - (line ? starts[line] : wrapper)).originalLine ?? 0) : line);
  };
}
