// Works out, from source alone, which values an expression may have.
import { LONGEST, after, endOf, itemsOf, valueOf } from "./node_tokens.mjs";

const OPERATORS = new Map([
  ["<<", [1, (a, b) => a << b]],
  [">>", [1, (a, b) => a >> b]],
  ["+", [2, (a, b) => a + b]],
  ["-", [2, (a, b) => a - b]],
  ["*", [3, (a, b) => a * b]],
  ["/", [3, (a, b) => a / b]],
  ["%", [3, (a, b) => a % b]],
  ["**", [4, (a, b) => a ** b]],
]);
const FUNCTIONS = new Map([
  ...["floor", "ceil", "round", "trunc"].map((name) => [name, Math[name]]),
  ["Number", Number],
  ["parseInt", Number],
]);
const MOST_VALUES = 24;

const combine = (lefts, rights, apply) =>
  lefts
    .flatMap((left) => rights.map((right) => apply(left, right)))
    .filter((value) => String(value).length <= LONGEST)
    .slice(0, MOST_VALUES);

export class Resolver {
  /** The bodies of the classes that the code has mentioned, each with its script. */
  classes = new Map();
  /** The calls that were read, by the name that they call. */
  calls = new Map();
  #known = new Map();

  /** An array stands for its items, so that a loop over it has them too. */
  values(script, first) {
    if (!this.#known.has(first)) {
      this.#known.set(first, []); // A name may be defined by way of itself.
      this.#known.set(first, this.#expression(script, first, 0)[0]);
    }
    return this.#known.get(first);
  }

  #expression(script, first, weakest) {
    let [values, token] = this.#operand(script, first);
    while (OPERATORS.get(token.text)?.[0] > weakest) {
      const [strength, apply] = OPERATORS.get(token.text);
      const [rights, next] = this.#expression(script, token.next, strength - (token.text === "**"));
      [values, token] = [combine(values, rights, apply), next];
    }
    // A default, or what a compiler makes of an export: `const LIMIT = exports.LIMIT = 5`
    const hasMore = !weakest && /^(\?\?|\|\||=)$/.test(token.text);
    return [hasMore ? [...values, ...this.values(script, token.next)] : values, token];
  }

  #operand(script, first) {
    let [values, token] = [this.#primary(script, first), after(first)];
    for (; ; token = after(token)) {
      const [called, owner] = [token.before.text, values];
      if (token.text === "." || token.text === "?.") {
        token = token.next;
        if (token.next.text !== "(") values = this.#member(script, token);
      } else if (token.text === "`") values = this.#primary(script, token);
      else if (token.text === "(" && FUNCTIONS.has(called)) {
        values = this.values(script, token.next).map((value) => FUNCTIONS.get(called)(value));
      } else if (token.text === "(") {
        const isChoice = called === "join" && token.next.raw === "|" && owner.length;
        values = isChoice ? [owner.join("|")] : [];
      } else if (token.text !== "[") return [values, token];
    }
  }

  #primary(script, token) {
    if (token.kind === "string" || token.kind === "number") return [valueOf(token)];
    if (token.kind === "name") return this.#named(script, token);
    if (token.text === "(" || token.text === "${") return this.values(script, token.next);
    if (token.text === "[") return itemsOf(token, MOST_VALUES).flatMap((item) => this.values(script, item));
    if (token.text !== "`") return [];
    let texts = [""];
    for (let piece = token.next; piece !== token.close; piece = after(piece)) {
      texts = combine(texts, this.#primary(script, piece), (text, more) => text + more);
    }
    return texts;
  }

  #member(script, token) {
    const owner = token.before.before;
    const objects = owner.kind === "name" ? script.definitions(owner, this.classes) : [];
    const properties = objects.flatMap(({ script: home, first }) => {
      let open = first;
      // Past `Object.freeze(` and `exports.CONFIG =`
      while (open && (open.kind === "name" || /^[.(=]$/.test(open.text))) open = open.next;
      const isObject = open?.text === "{" && open.start < endOf(first).start;
      const key = isObject && itemsOf(open).find((item) => item.text === token.text);
      return key ? this.values(home, key.next.text === ":" ? key.next.next : key) : [];
    });
    return [...properties, ...this.#named(script, token)];
  }

  #named(script, token) {
    const values = script.definitions(token, this.classes).flatMap((binding) => {
      if (binding.first) return this.values(binding.script, binding.first);
      return binding.parameters ? this.#passed(binding) : [];
    });
    return [...new Set(values)].slice(0, MOST_VALUES);
  }

  #passed({ script, parameters, index }) {
    const [dot, before] = [parameters.parent?.before.before, parameters.before];
    if (before.text === "(" && dot?.text === ".") {
      // A callback's item, as in `PATTERNS.map((pattern) => ...)`
      const list = dot.before.open ?? dot.before;
      return index ? [] : this.#primary(script, list);
    }
    let name = before.text === "=" ? before.before : before;
    if (name.text === "constructor") name = name.parent.before;
    return (this.calls.get(name.text) ?? []).flatMap(([caller, open]) => {
      const argument = itemsOf(open)[index];
      return argument ? this.values(caller, argument) : [];
    });
  }
}

/** A regular expression as Python's `re` spells it. */
export function respelled(pattern, flags = "") {
  const parts = /\\u\{(\w+)\}|\\k<(\w+)>|\\[^]|\[\^\]|\(\?<(?=\w)/g;
  const body = pattern.replace(parts, (part, point, group) => {
    if (point) return `\\U${point.padStart(8, "0")}`;
    if (group) return `(?P=${group})`;
    return { "[^]": "[\\s\\S]", "(?<": "(?P<", "\\/": "/" }[part] ?? part;
  });
  return flags.includes("s") ? `(?s)${body}` : body;
}
