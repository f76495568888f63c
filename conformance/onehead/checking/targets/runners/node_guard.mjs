// Stops a JavaScript target before it changes a file, starts a program or leaves this machine.
import { AsyncLocalStorage } from "node:async_hooks";
import dns from "node:dns";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import { dirname, isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import { effects, fileEffect, holds, realPath, shown } from "./node_side_effects.mjs";
import { sqlite, watchSqlite } from "./node_stores.mjs";

const HERE = dirname(fileURLToPath(import.meta.url));
const LOADING = /^\s+at (?!async ).*(node:internal\/modules\/|node_modules[\\/](jiti|tsx|esbuild)[\\/])/m;
const FileHandle = await fs.promises.open(new URL(import.meta.url)).then((file) => file.close().then(() => file.constructor));
/** Timers and promises keep it, since they may act once an ordinary call is under way. */
const followsAStrictCall = new AsyncLocalStorage();

/**
 * `tell` gets what befell a call, with one line, whatever the target does about the error. A call is
 * `stopped`, or `set_aside` if only strictness stopped it. It has `started` a program.
 */
export class Guard {
  #setup;
  #tell;
  #told = new Set();
  #isOn = false;
  #isStrict = false;
  #permitted = [];
  #sockets = [];

  /** Make it before the target is imported. It is on from the first call, between calls too. */
  constructor(setup, tell) {
    [this.#setup, this.#tell] = [setup, tell];
    if (!setup.is_guarded && !setup.loads_at) return;
    const writable = setup.writable.map(realPath);
    for (const [owner, names, effectOf] of effects(writable, FileHandle, sqlite)) {
      for (const name of names.split(" ")) if (owner[name]) this.#wrap(owner, name, effectOf);
    }
    watchSqlite((file) => this.#forbidden(() => fileEffect(writable, "write", file)), (effect) => this.#stop(effect));
    syncBuiltinESMExports();
  }

  /** Only a load in the past is guarded. */
  async load(action) {
    if (!this.#setup.loads_at) return action();
    try {
      return await this.#guarded({ permitted: ["append"], strict: true }, action);
    } finally {
      await filesAreOpen();
      this.#isOn = this.#setup.is_guarded;
    }
  }

  async call(request, action) {
    if (!this.#setup.is_guarded) return action();
    if (!this.#isOn) await filesAreOpen();
    return this.#guarded(request, action);
  }

  /** It may be `permitted` to `start` programs, `reach` other hosts, or `append` to files. */
  async #guarded({ permitted = [], strict = false }, action) {
    [this.#isOn, this.#isStrict, this.#permitted, this.#told] = [true, strict, permitted, new Set()];
    try {
      return await (strict ? followsAStrictCall.run(permitted, action) : action());
    } finally {
      this.#permitted = [];
      for (const socket of this.#sockets.splice(0)) {
        survive();
        socket.destroy();
      }
    }
  }

  /** The error comes as the function's own would: thrown, to a callback, or in a promise. */
  #wrap(owner, name, effectOf) {
    const promises = name === "fetch" || [fs.promises, dns.promises, FileHandle.prototype].includes(owner);
    const callsBack = (owner === fs || owner === dns) && !name.endsWith("Sync");
    owner[name] = new Proxy(owner[name], {
      apply: (original, self, args) => {
        const error = this.#judge(() => effectOf.apply(self, args), self);
        if (!error) return Reflect.apply(original, self, args);
        if (promises) return Promise.reject(error);
        if (callsBack && typeof args.at(-1) === "function") return process.nextTick(args.at(-1), error);
        throw error;
      },
      construct: (original, args, kind) => {
        const error = this.#judge(() => effectOf(...args));
        if (error) throw error;
        return Reflect.construct(original, args, kind);
      },
    });
  }

  get #actsStrictly() {
    return this.#isStrict || Boolean(followsAStrictCall.getStore());
  }

  #forbidden(effectOf) {
    const effect = this.#isOn && effectOf();
    return effect && (!effect.isLocal || this.#actsStrictly) ? effect : undefined;
  }

  #judge(effectOf, self) {
    const effect = this.#forbidden(effectOf);
    if (!effect) return undefined;
    const permitted = followsAStrictCall.getStore() ?? this.#permitted;
    if (!permitted.includes(effect.isAnAppend ? "append" : effect.verb) && !this.#isOfAnImport(effect)) return this.#stop(effect);
    if (effect.verb === "start") this.#tellOnce("started", effect.what);
    if (self instanceof net.Socket) this.#sockets.push(self);
    return undefined;
  }

  #isOfAnImport({ verb }) {
    const stack = wholeStack();
    const loader = stack.search(LOADING);
    if (loader < 0 || !this.#actsStrictly) return loader >= 0 && (verb === "start" || verb === "reach");
    return verb === "start" && !placesIn(stack.slice(0, loader)).some(isTheUsers);
  }

  #stop({ verb, what, isLocal }) {
    const places = placesIn(wholeStack());
    const place = places.find(isTheUsers) ?? places[0];
    const line = `${place ? shown(place) : "the target"} tried to ${verb} ${what}`;
    this.#tellOnce(isLocal ? "set_aside" : "stopped", line);
    survive();
    return new Error(`onehead's guard: ${line}`);
  }

  #tellOnce(what, line) {
    if (!this.#told.has(what)) this.#tell(what, line);
    this.#told.add(what);
  }
}

/** A logger opens its file a moment after the import. */
async function filesAreOpen() {
  for (let left = 100; left && process.getActiveResourcesInfo().join().includes("FSReq"); left--) {
    await new Promise((waited) => setTimeout(waited, 5));
  }
}

const isTheUsers = (place) => !place.includes("node_modules");

function wholeStack() {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 200;
  const { stack } = new Error();
  Error.stackTraceLimit = limit;
  return String(stack);
}

/** `file:line` of each frame that is neither Node's nor ours, the innermost first. */
function placesIn(stack) {
  const frames = stack.matchAll(/^\s+at (?:async )?(?:.*?\()?(.*):(\d+):\d+\)?$/gm);
  const places = [...frames].map(([, file, line]) => `${file.startsWith("file:") ? fileURLToPath(file) : file}:${line}`);
  return places.filter((place) => isAbsolute(place) && !holds(HERE, place));
}

/** What the guard does to a timer or a forgotten promise must not end the process. */
function survive() {
  if (!process.listeners("uncaughtException").includes(console.error)) process.on("uncaughtException", console.error);
}
