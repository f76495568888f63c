// Stores that were opened before a call, whose writes pass no function of `fs` or `net`.
import fs from "node:fs";
import net from "node:net";

const LOG = /\blogs?\b[^/]*$|\/logs?\//;
const SQLITE_READONLY = 8;
const { O_RDWR, O_APPEND } = fs.constants;
const sockets = new Map();
/** The files of the sqlite connections that are watched. */
const databases = new Set();

const { emitWarning } = process;
process.emitWarning = () => {}; // That it is experimental is no news for a target which does not use it.
export const sqlite = process.getBuiltinModule?.("node:sqlite");
process.emitWarning = emitWarning;

net.Socket.prototype.connect = new Proxy(net.Socket.prototype.connect, {
  apply(connect, socket, args) {
    const [first, host] = args.flat();
    const address = typeof first === "object" ? first : { port: first, host: typeof host === "string" ? host : undefined };
    sockets.set(socket, address.path ?? `${address.host ?? "localhost"}:${address.port}`);
    socket.once("close", () => sockets.delete(socket));
    return Reflect.apply(connect, socket, args);
  },
});

/** A connection or file through which the target could write unseen, in words. */
export function heldStore() {
  for (const [socket, name] of sockets) if (!socket.destroyed) return `a connection to ${name}`;
  const path = process.platform === "linux" && fs.readdirSync("/proc/self/fd").map(heldFile).find(Boolean);
  return path ? `${path} open for writing` : "";
}

function heldFile(descriptor) {
  try {
    const path = fs.readlinkSync(`/proc/self/fd/${descriptor}`);
    if (descriptor < 3 || !/^\/(?!dev\/(?!shm))/.test(path) || path.endsWith(" (deleted)")) return undefined;
    const flags = parseInt(/flags:\s*(\d+)/.exec(fs.readFileSync(`/proc/self/fdinfo/${descriptor}`, "utf8"))[1], 8);
    const isWatched = databases.has(path.replace(/-(wal|shm|journal)$/, ""));
    return (flags & (O_RDWR | O_APPEND)) === O_RDWR && !isWatched && !LOG.test(path) && path;
  } catch {
    return undefined; // It was closed meanwhile.
  }
}

/** A database takes only queries while writing one of its files is `forbidden`. `stop` gives the error. */
export function watchSqlite(forbidden, stop) {
  if (!sqlite) return;
  const { exec, prepare } = sqlite.DatabaseSync.prototype;
  const { all } = sqlite.StatementSync.prototype;
  const [owners, locked] = [new WeakMap(), new WeakSet()];

  function filesOf(database) {
    const files = all.call(prepare.call(database, "PRAGMA database_list")).map((row) => row.file ?? row[2]).filter(Boolean);
    for (const file of files) databases.add(file);
    return files;
  }

  function guarded(original, self, args) {
    const database = owners.get(self) ?? self;
    const attaches = original === exec && /\battach\s+(?:database\s+)?'?([^'\s]*)/i.exec(args[0]);
    const files = [...filesOf(database), ...(attaches && attaches[1] !== ":memory:" ? [attaches[1]] : [])];
    const effect = files.map(forbidden).find(Boolean);
    if (Boolean(effect) !== locked.has(database)) {
      exec.call(database, `PRAGMA query_only = ${Boolean(effect)}`);
      locked[effect ? "add" : "delete"](database);
    }
    try {
      const result = Reflect.apply(original, self, args);
      if (original === prepare) owners.set(result, database);
      if (attaches) filesOf(database);
      return result;
    } catch (error) {
      throw effect && error.errcode === SQLITE_READONLY ? stop(effect) : error;
    }
  }

  const methods = { DatabaseSync: "exec prepare applyChangeset", StatementSync: "run get all iterate" };
  for (const [kind, names] of Object.entries(methods)) {
    const { prototype } = sqlite[kind];
    for (const name of names.split(" ")) prototype[name] &&= new Proxy(prototype[name], { apply: guarded });
  }
  sqlite.DatabaseSync = new Proxy(sqlite.DatabaseSync, {
    construct(original, args, kind) {
      const database = Reflect.construct(original, args, kind);
      if (args[1]?.open !== false) filesOf(database);
      return database;
    },
  });
}
