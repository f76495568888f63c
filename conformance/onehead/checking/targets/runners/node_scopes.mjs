// Finds where a name was bound, in JavaScript as it ran: TypeScript has lost its types by then,
// and its imports may have become calls.
import { dirname, join } from "node:path";
import { CONTROL, after, endOf, isMember, itemsOf, tokenize, valueOf } from "./node_tokens.mjs";

export const [OWN, USER, LIBRARY] = [0, 1, 2];
export const IMPORTS = /^(require|import|jitiImport)$/;

/**
 * A binding has a `name`, and one of: the `first` token of its value, the `body` of its function or
 * class, the `parameters` that it is among, or the module that it comes `from`.
 */
export class Script {
  #bindings = new Map();
  #starsFrom = [];

  constructor(file, rank, source, findScript) {
    Object.assign(this, { file, rank, source, findScript, tokens: tokenize(source) });
    // jiti and tsx wrap a file in a function.
    const isWrapped = /^(\((async )?function \(exports, require|__filename=)/.test(source);
    this.top = isWrapped ? this.tokens.find((token) => token.text === "{") : undefined;
    for (const token of this.tokens) {
      if (token.text === "=") this.#bindAssigned(token.before, token.next);
      else if (token.text === "(" && isParameters(token)) this.#bindParameters(token);
      else if (token.kind === "name" && !isMember(token)) this.#bindDeclared(token);
    }
  }

  #bind(name, block, binding) {
    if (!this.#bindings.has(name)) this.#bindings.set(name, []);
    const [start, end] = extentOf(block === this.top ? undefined : block);
    this.#bindings.get(name).push({ name, script: this, start, end, ...binding });
  }

  #bindAssigned(target, first) {
    const from = moduleIn(first);
    if (target.open && /^(const|let|var)$/.test(target.open.before.text)) {
      for (const item of itemsOf(target.open)) {
        const { text } = item.next.text === ":" ? item.next.next : item;
        this.#bind(text, target.parent, from ? { from, key: item.text } : { first });
      }
    } else if (target.kind !== "name") {
      if (target.text === "]") this.#bind(target.open.before.text, target.parent, { first });
    } else if (isMember(target)) {
      const isExport = target.before.before.text === "exports";
      this.#bind(`${isExport ? "export " : "."}${target.text}`, undefined, { first });
    } else if (isClassBody(target.parent)) this.#bind(`.${target.text}`, undefined, { first });
    else {
      const block = target.parent?.parent?.text === "(" && target.parent.parent;
      const isInPattern = block && isParameters(block);
      this.#bind(target.text, isInPattern ? block : target.parent, from ? { from } : { first });
    }
  }

  #bindParameters(parameters) {
    itemsOf(parameters).forEach((item, index) => {
      for (const { text } of item.close ? itemsOf(item) : [item]) {
        this.#bind(text, parameters, { parameters, index });
      }
    });
  }

  #bindDeclared(token) {
    const { text, next, parent } = token;
    if (next.text === "=>") this.#bind(text, token, { parameters: token, index: 0 });
    else if (next.text === "of") this.#bind(text, parent, { first: next.next });
    else if (text === "import" || text === "export") this.#bindImported(token);
    else if (text === "function" || text === "class") {
      let body = next;
      while (body.text !== "{" && body.kind !== "edge") body = after(body);
      const name = next.text === "*" ? next.next : next;
      if (name.kind === "name" && body.close) this.#bind(name.text, parent, { body, keyword: token });
    } else if (next.text === "||" && parent === token.before && parent.before.text === ")") {
      // An enum, as tsc writes it: (function (Mode) {...})(Mode || (Mode = {}))
      this.#bind(text, parent.parent, { first: parent.before.open });
    }
  }

  #bindImported(keyword) {
    const prefix = keyword.text === "export" ? "export " : "";
    let token = keyword.next;
    if (token.text === "default") return this.#bind("export default", undefined, { first: token.next });
    const names = [];
    for (; /^[{*,]$/.test(token.text) || (token.kind === "name" && !prefix); token = after(token)) {
      if (token.text === "from") break;
      if (token.kind === "name" && token.text !== "as") {
        names.push([token, token.before.text === "as" ? undefined : "default"]);
      }
      for (const item of token.close ? itemsOf(token, 2000) : []) {
        names.push([item.next.text === "as" ? item.next.next : item, item.text, item]);
      }
    }
    const from = token.text === "from" && token.next.kind === "string" && valueOf(token.next);
    if (from && keyword.next.text === "*" && prefix) this.#starsFrom.push(from);
    for (const [{ text }, key, first] of from || prefix ? names : []) {
      this.#bind(prefix + text, undefined, from ? { from, key } : { first });
    }
  }

  /** The bindings that a name or a member may stand for. A member may be of any of `classes`. */
  definitions(token, classes) {
    if (!isMember(token)) return this.lookUp(token.text, token.start).flatMap((b) => imported(b));
    const owner = token.before.before;
    if (owner.text === "exports") return this.exported(token.text);
    const module = this.lookUp(owner.text, owner.start).find(
      ({ from, key }) => from && (key ?? "default") === "default",
    );
    if (module) return imported({ ...module, key: token.text });
    const isStatic = ({ first }) =>
      owner.text !== "this" && first.before.before.before.before.text === owner.text;
    const loose = this.members(token.text).filter(
      (b) => isStatic(b) || (owner.text === "this" && !classAround(b.first)),
    );
    return [...loose, ...[...classes].flatMap(([body, script]) => script.members(token.text, body))];
  }

  members(name, body) {
    const all = this.#bindings.get(`.${name}`) ?? [];
    return body ? all.filter(({ first }) => classAround(first) === body) : all;
  }

  lookUp(name, offset) {
    const visible = (this.#bindings.get(name) ?? []).filter((b) => b.start <= offset && offset <= b.end);
    const innermost = visible.reduce((start, binding) => Math.max(start, binding.start), -1);
    return visible.filter(({ start }) => start === innermost).slice(0, 24);
  }

  exported(name, depth = 0) {
    const whole = this.members("exports").filter(({ first }) => first.text === "{");
    const listed = whole.flatMap(({ first }) => itemsOf(first, 2000)).filter((item) => item.text === name);
    const found = [
      ...this.lookUp(`export ${name}`, -1),
      ...listed
        .filter((item) => item.next.text === ":")
        .map((item) => ({ name, script: this, first: item.next.next })),
      ...this.lookUp(name, -1),
      ...(name === "default" ? this.members("exports").filter(({ first }) => first.text !== "{") : []),
    ];
    const candidates = found.length
      ? found
      : this.#starsFrom.map((from) => ({ script: this, from, key: name }));
    return candidates.flatMap((binding) => imported(binding, depth + 1));
  }
}

function imported(binding, depth = 0) {
  const { script, from, key } = binding;
  if (!from) return [binding];
  if (!key || depth > 5 || script.rank === LIBRARY) return [];
  const isRelative = from.startsWith(".");
  // Any other path may be an alias from tsconfig.json, such as "@/limits".
  const path = isRelative ? join(dirname(script.file), from) : join("/", from.replace(/^[@~#][^/]*\//, ""));
  return script.findScript(path)?.exported(key, depth) ?? [];
}

/** The path in `require("path")`, with or without a compiler's wrapping. */
function moduleIn(first) {
  let token = first;
  while (/^(await|\(|_\w*(interop|toESM|import)\w*)$/i.test(token.text)) token = token.next;
  const path = token.next.next;
  return IMPORTS.test(token.text) && path.kind === "string" ? valueOf(path) : undefined;
}

const isParameters = (open) => /^(\{|=>)$/.test(after(open).text) && !CONTROL.test(open.before.text);

function isClassBody(open) {
  if (open?.text !== "{") return false;
  let token = open.before;
  for (let steps = 0; steps < 6 && token.text !== "class"; steps++) {
    if (token.kind !== "name" && token.text !== ".") return false;
    token = token.before;
  }
  return token.text === "class";
}

export function classAround(token) {
  let open = token.parent;
  while (open && !isClassBody(open)) open = open.parent;
  return open;
}

/** Where the names that are bound in a block can be seen. Parameters reach into their body. */
function extentOf(block) {
  if (!block) return [-1, Infinity];
  if (block.text === "{" || block.text === "[") return [block.start, block.close.start];
  const body = after(block).text === "=>" ? after(block).next : after(block);
  return [block.start, (body.text === "{" ? body.close : endOf(body)).start];
}
