// What a call of each of Node's functions is about to do, if the guard may have to stop it.
import programs from "node:child_process";
import dgram from "node:dgram";
import dns from "node:dns";
import fs from "node:fs";
import net from "node:net";
import { hostname } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import workers from "node:worker_threads";

const CURRENT = realPath(process.cwd());
const { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC, O_APPEND } = fs.constants;
const DEVICE = /^(\/dev\/(null|tty|stdout|stderr|fd\/\d+)|(\\\\\.\\)?nul)$/i;
const LOOPBACK = /^((.*\.)?localhost\.?|(::ffff:)?127(\.\d+){1,3}|0\.0\.0\.0|[0:]*:0*1?|)$/i;
/** What was first written under the guard, and so holds nothing of the user's. */
const made = new Set();

/** One that `isLocal` stays on loopback, or in the temporary or cache folder. Only a strict guard stops it. */
const effect = (verb, what, isLocal = false) => ({ verb, what, isLocal });
const worse = (...some) => some.find((one) => one && !one.isLocal) ?? some.find(Boolean);

/** Each row has an object, its functions, and what a call of one is about to do. */
export function effects(writable, FileHandle, sqlite) {
  const to = (verb, path) => fileEffect(writable, verb, path);
  const write = (path, flags) => {
    const found = typeof path !== "number" && !DEVICE.test(path) && to("write", path);
    return found && { ...found, isAnAppend: asText(flags)?.startsWith("a") };
  };
  // Ordinary calls may use a file that is open already.
  const overwrite = (fd) => {
    const found = to("write", fd);
    return found && { ...found, isLocal: true };
  };
  const create = (path) => !fs.existsSync(path) && to("create", path);
  const ofFiles = {
    writeFile: (path) => write(path),
    appendFile: (path) => write(path, "a"),
    createWriteStream: (path, options) => write(path, options?.flags),
    "truncate ftruncate": (path) => to("write", path),
    open: (path, flags) => isWriting(flags) && write(path, flags),
    readFile: (path, options) => isWriting(options?.flag) && write(path),
    "copyFile cp": (_, path) => write(path),
    mkdir: create,
    "mkdtemp mkdtempDisposable": (prefix) => create(`${pathOf(prefix)}XXXXXX`),
    symlink: (_, path) => create(path),
    link: (old, path) => worse(to("link to", old), create(path)),
    rename: (old, path) => worse(to("move", old), to("move", path)),
    "unlink rm rmdir": (path) => to("delete", path),
    "chmod lchmod fchmod chown lchown fchown utimes lutimes futimes": (path) => to("change", path),
  };
  const reach = (host, port) => effect("reach", `${host ?? "localhost"}${port ? `:${port}` : ""}`, !isBeyond(host, port));
  const lookUp = (host) => host !== hostname() && isBeyond(host) && reach(host);
  const questions = Object.keys(dns).filter((name) => /^(lookup|resolve|reverse)/.test(name)).join(" ");
  const connect = (...args) => {
    const [first, host] = args.flat();
    if (typeof first !== "object") return reach(asText(host), first);
    if (!first.path) return reach(first.host, first.port);
    // tsx knocks at a socket that only its own command makes.
    const isAbsent = first.path.startsWith("/") && !fs.existsSync(first.path);
    return !isAbsent && effect("reach", first.path, true);
  };
  const fetch = (request) => {
    const address = request?.url ?? request;
    return URL.canParse(address) && new URL(address).hostname && reach(new URL(address).hostname, new URL(address).port);
  };
  return [
    ...Object.entries(ofFiles).flatMap(([names, effectOf]) => [
      [fs, `${names} ${names.replace(/\w+/g, "$&Sync")}`, effectOf],
      [fs.promises, names, effectOf],
    ]),
    [FileHandle.prototype, "truncate", function () { return overwrite(this.fd); }],
    [sqlite ?? {}, "DatabaseSync", (path) => asText(path) !== ":memory:" && create(path)],
    // A program's arguments may hold a key.
    [programs.ChildProcess.prototype, "spawn", ({ file }) => effect("start", basename(file))],
    [programs, "spawnSync execFileSync", (file) => effect("start", basename(file.split(" ")[0]))],
    [programs, "execSync", () => effect("start", "a shell")],
    [process, "execve", (file) => effect("start", basename(file))],
    [workers, "Worker", () => effect("start", "a worker")],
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
export function fileEffect(writable, verb, given) {
  const path = pathOf(given);
  if (path === undefined) return undefined;
  // Deleting or moving a symbolic link leaves alone what it points to.
  const isOfLink = /^(delete|move)$/.test(verb) && !/[\\/]$/.test(path);
  const real = isOfLink ? join(realPath(dirname(path)), basename(path)) : realPath(path);
  const frees = (free) =>
    holds(free, real) && (real !== free || verb === "create") && !(holds(CURRENT, real) && holds(free, CURRENT));
  if (holds(real, CURRENT) || !writable.some(frees)) return effect(verb, shown(real));
  if (!fs.lstatSync(real, { throwIfNoEntry: false })) made.add(real);
  return !made.has(real) && effect(verb, real, true);
}

function pathOf(given) {
  if (typeof given === "number") return process.platform === "linux" ? `/proc/self/fd/${given}` : undefined;
  if (given instanceof Uint8Array) return Buffer.from(given).toString();
  return given?.protocol === "file:" ? fileURLToPath(given) : asText(given);
}

/** Also of a file that is not there yet, or of a link to one. */
export function realPath(path) {
  try {
    return fs.realpathSync.native(path);
  } catch (error) {
    if (error.code !== "ENOENT" || dirname(path) === path) return resolve(path);
    const folder = realPath(dirname(path));
    const isLink = fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? realPath(resolve(folder, fs.readlinkSync(path))) : join(folder, basename(path));
  }
}

export function holds(folder, path) {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

export const shown = (path) => (holds(CURRENT, path) ? relative(CURRENT, path) || "." : path);
const asText = (value) => (typeof value === "string" ? value : undefined);
const isWriting = (flags) => /[wa+]/.test(asText(flags) ?? "") || flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC | O_APPEND);
