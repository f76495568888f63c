// Stops a JavaScript target before it changes a file, starts a program or leaves this machine.
import programs from "node:child_process";
import dgram from "node:dgram";
import dns from "node:dns";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import { hostname } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import workers from "node:worker_threads";

const HERE = dirname(fileURLToPath(import.meta.url));
const CURRENT = realPath(process.cwd());
const { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC, O_APPEND } = fs.constants;
const DEVICE = /^(\/dev\/(null|tty|stdout|stderr|fd\/\d+)|(\\\\\.\\)?nul)$/i;
const LOOPBACK = /^((.*\.)?localhost\.?|(::ffff:)?127(\.\d+){1,3}|0\.0\.0\.0|[0:]*:0*1?|)$/i;
const LOADING = /^\s+at (?!async ).*(node:internal\/modules\/|node_modules[\\/](jiti|tsx|esbuild)[\\/])/m;

/** `tell` gets one line for a call that was stopped, whatever the target does about the error. */
export class Guard {
  #tell;
  #isOn = false;
  #isFirst = false;
  #hasTold = false;
  #sockets = [];

  /** Make it before the target is imported. It is on from the first call, between calls too. */
  constructor(writable, tell) {
    this.#tell = tell;
    for (const [owner, names, deedOf] of deeds(writable.map(realPath))) {
      for (const name of names.split(" ")) if (owner[name]) this.#wrap(owner, name, deedOf);
    }
    syncBuiltinESMExports();
  }

  async call(isFirst, action) {
    // A logger opens its file a moment after the import.
    for (let left = 100; !this.#isOn && left && process.getActiveResourcesInfo().join().includes("FSReq"); left--) {
      await new Promise((waited) => setTimeout(waited, 5));
    }
    [this.#isOn, this.#isFirst, this.#hasTold] = [true, isFirst, false];
    try {
      return await action();
    } finally {
      this.#isFirst = false;
      for (const socket of this.#sockets.splice(0)) {
        survive();
        socket.destroy();
      }
    }
  }

  /** The error comes as the function's own would: thrown, to a callback, or in a promise. */
  #wrap(owner, name, deedOf) {
    const promises = name === "fetch" || owner === fs.promises || owner === dns.promises;
    const callsBack = (owner === fs || owner === dns) && !name.endsWith("Sync");
    owner[name] = new Proxy(owner[name], {
      apply: (original, self, args) => {
        const error = this.#isOn && this.#judge(deedOf(...args), self);
        if (!error) return Reflect.apply(original, self, args);
        if (promises) return Promise.reject(error);
        if (callsBack && typeof args.at(-1) === "function") return process.nextTick(args.at(-1), error);
        throw error;
      },
      construct: (original, args, kind) => {
        const error = this.#isOn && this.#judge(deedOf(...args));
        if (error) throw error;
        return Reflect.construct(original, args, kind);
      },
    });
  }

  #judge(deed, self) {
    if (!deed) return undefined;
    const stack = wholeStack();
    if (/^(start|reach) /.test(deed) && (this.#isFirst || LOADING.test(stack))) {
      if (self instanceof net.Socket) this.#sockets.push(self);
      return undefined;
    }
    const written = placesIn(stack).filter((place) => isAbsolute(place) && !holds(HERE, place));
    const place = written.find((one) => !one.includes("node_modules")) ?? written[0];
    const line = `${place ? shown(place) : "the target"} tried to ${deed}`;
    if (!this.#hasTold) this.#tell(line);
    this.#hasTold = true;
    survive();
    return new Error(`onehead's guard: ${line}`);
  }
}

/** Each row has an object, its functions, and what a call of one is about to do if it must be stopped. */
function deeds(writable) {
  const to = (verb, path) => fileDeed(writable, verb, path);
  const write = (path) => typeof path !== "number" && !DEVICE.test(path) && to("write", path);
  const create = (path) => !fs.existsSync(path) && to("create", path);
  const ofFiles = {
    "writeFile appendFile createWriteStream": write,
    "truncate ftruncate": (path) => to("write", path),
    open: (path, flags) => isWriting(flags) && write(path),
    readFile: (path, options) => isWriting(options?.flag) && write(path),
    "copyFile cp": (_, path) => write(path),
    mkdir: create,
    "mkdtemp mkdtempDisposable": (prefix) => create(`${pathOf(prefix)}XXXXXX`),
    symlink: (_, path) => create(path),
    link: (old, path) => to("link to", old) || create(path),
    rename: (old, path) => to("move", old) || to("move", path),
    "unlink rm rmdir": (path) => to("delete", path),
    "chmod lchmod fchmod chown lchown fchown utimes lutimes futimes": (path) => to("change", path),
  };
  const reach = (host, port) => isBeyond(host, port) && `reach ${host}${port ? `:${port}` : ""}`;
  const lookUp = (host) => host !== hostname() && reach(host);
  const questions = Object.keys(dns).filter((name) => /^(lookup|resolve|reverse)/.test(name)).join(" ");
  const connect = (...args) => {
    const [first, host] = args.flat();
    return typeof first === "object" ? !first.path && reach(first.host, first.port) : reach(asText(host), first);
  };
  const fetch = (request) => {
    const address = request?.url ?? request;
    return URL.canParse(address) && reach(new URL(address).hostname, new URL(address).port);
  };
  return [
    ...Object.entries(ofFiles).flatMap(([names, deedOf]) => [
      [fs, `${names} ${names.replace(/\w+/g, "$&Sync")}`, deedOf],
      [fs.promises, names, deedOf],
    ]),
    // A program's arguments may hold a key.
    [programs.ChildProcess.prototype, "spawn", ({ file }) => `start ${basename(file)}`],
    [programs, "spawnSync execFileSync", (file) => `start ${basename(file.split(" ")[0])}`],
    [programs, "execSync", () => "start a shell"],
    [process, "execve", (file) => `start ${basename(file)}`],
    [workers, "Worker", () => "start a worker"],
    [net.Socket.prototype, "connect", connect],
    [globalThis, "fetch", fetch],
    [dgram.Socket.prototype, "send connect", (_, ...rest) => reach(rest.find(asText))],
    ...[dns, dns.promises].flatMap((api) => [api, api.Resolver.prototype]).map((api) => [api, questions, lookUp]),
  ];
}

/** A proxy on loopback leads beyond it. */
export function isBeyond(host, port) {
  if (!LOOPBACK.test(String(host ?? "").replace(/[[\]]/g, ""))) return true;
  const names = Object.keys(process.env).filter((name) => /^(https?|all)_proxy$/i.test(name));
  const proxies = names.map((name) => /([^/@]*):(\d+)\/?$/.exec(process.env[name]));
  return proxies.some((proxy) => proxy?.[2] === String(port) && !isBeyond(proxy[1]));
}

/** The innermost folder around a path decides: one that is writable, or the current one. */
function fileDeed(writable, verb, given) {
  const path = pathOf(given);
  if (path === undefined) return undefined;
  // Deleting or moving a symbolic link leaves alone what it points to.
  const isOfLink = /^(delete|move)$/.test(verb) && !/[\\/]$/.test(path);
  const real = isOfLink ? join(realPath(dirname(path)), basename(path)) : realPath(path);
  const frees = (free) =>
    holds(free, real) && (real !== free || verb === "create") && !(holds(CURRENT, real) && holds(free, CURRENT));
  return (holds(real, CURRENT) || !writable.some(frees)) && `${verb} ${shown(real)}`;
}

function pathOf(given) {
  if (typeof given === "number") return process.platform === "linux" ? `/proc/self/fd/${given}` : undefined;
  if (given instanceof Uint8Array) return Buffer.from(given).toString();
  return given?.protocol === "file:" ? fileURLToPath(given) : asText(given);
}

/** Also of a file that is not there yet, or of a link to one. */
function realPath(path) {
  try {
    return fs.realpathSync.native(path);
  } catch (error) {
    if (error.code !== "ENOENT" || dirname(path) === path) return resolve(path);
    const folder = realPath(dirname(path));
    const isLink = fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? realPath(resolve(folder, fs.readlinkSync(path))) : join(folder, basename(path));
  }
}

function holds(folder, path) {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

const shown = (path) => (holds(CURRENT, path) ? relative(CURRENT, path) || "." : path);
const asText = (value) => (typeof value === "string" ? value : undefined);
const isWriting = (flags) => /[wa+]/.test(asText(flags) ?? "") || flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC | O_APPEND);

function wholeStack() {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 200;
  const { stack } = new Error();
  Error.stackTraceLimit = limit;
  return String(stack);
}

/** `file:line` of each frame, the innermost first. */
function placesIn(stack) {
  const frames = stack.matchAll(/^\s+at (?:async )?(?:.*?\()?(.*):(\d+):\d+\)?$/gm);
  return [...frames].map(([, file, line]) => `${file.startsWith("file:") ? fileURLToPath(file) : file}:${line}`);
}

/** What the guard does to a timer or a forgotten promise must not end the process. */
function survive() {
  if (!process.listeners("uncaughtException").includes(console.error)) process.on("uncaughtException", console.error);
}
