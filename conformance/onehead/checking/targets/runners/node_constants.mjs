// The strings, patterns and numbers that are written in the functions that ran, or named by them.
// Every value comes from source text. One that exists only at run time may be a key.
import { IMPORTS, LIBRARY, classAround } from "./node_scopes.mjs";
import { LONGEST, after, endOf, endsValue, indexAt, isMember, itemsOf, valueOf } from "./node_tokens.mjs";
import { Resolver, respelled } from "./node_values.mjs";

const [STEPS, TABLE_HEAD, TABLE_MOST] = [200_000, 30, 150];
const LOGGING = /^(console\.\w+|std(err|out)\.write|[\w#]*log\w*\.(trace|debug|info|warn|error|fatal|log))$/i;
const SECRET_NAME = /secret|passw|pwd|credential|(api|access|auth|private).?(key|token)/i;
const KEY_NAME = /(key|token|auth|authorization)s?$/i;
const SECRET_FORMS = [
  /\b(sk|pk|rk|gsk|hf|gh[pousr]|github_pat|glpat|xox\w|xai)[-_][\w-]{16}|\b(AKIA|AIza|eyJ)[\w-]{16}/,
  /Bearer [\w.-]{16}|:\/\/[^/\s:]*:[^/\s]+@|PRIVATE KEY-----\s*\w/,
  /(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{32}/,
];

export class Reader {
  /** Every name that was read, which tells the functions that are called directly. */
  mentioned = new Set();
  #resolver = new Resolver();
  #found = [];
  #secrets = new Set();
  #seen = new Set();
  #members = new Set();
  #steps = 0;

  get hasEnoughOfLibraries() {
    return this.#found.filter(({ script, isText }) => isText && script.rank === LIBRARY).length > 400;
  }

  readFunction(script, start, end) {
    const first = script.tokens[indexAt(script.tokens, start)];
    if (!first) return;
    this.#meetClass(script, classAround(first));
    this.#read(script, first, end, { isLive: true });
  }

  follow(bindings) {
    for (const { script, name, first, body, keyword } of bindings) {
      if (first) this.#read(script, first, endOf(first).start, { name });
      else if (keyword?.text === "class") this.#meetClass(script, body);
    }
  }

  #meetClass(script, body) {
    if (!body || this.#resolver.classes.has(body)) return;
    this.#resolver.classes.set(body, script);
    const base = body.before;
    if (base.before.text === "extends" || isMember(base)) this.#readName(script, base);
    for (const name of [...this.#members]) this.follow(script.members(name, body));
  }

  /** `isLive`: the code ran. Elsewhere a function's body counts only if it was entered. */
  #read(script, first, end, context) {
    if (this.#seen.has(first) && !context.isLive) return;
    this.#seen.add(first);
    const isTable = !context.isLive && /^[[{]$/.test(first.before.text);
    let [token, items] = [first, 0];
    while (token.start < end && token.kind !== "edge" && this.#steps++ < STEPS) {
      if (token.text === "," && (isTable || first.before.text === "[")) items += 1;
      if (items > TABLE_MOST) break;
      token = this.#readToken(script, token, items < TABLE_HEAD ? context : { ...context, isLate: true });
    }
  }

  /** Returns the token to go on with. */
  #readToken(script, token, context) {
    const { kind, text, before } = token;
    const add = (more) => this.#found.push({ script, token, isLate: context.isLate, ...more });
    if (text === "throw" && !isMember(token)) return endOf(token.next);
    if (isUnread(token)) return after(token);
    const isBody = before.text === "=>" || (text === "{" && before.text === ")");
    if (
      (isBody && !context.isLive && !runsAtOnce(token)) ||
      (text === "class" && !isMember(token) && !context.isLive)
    ) {
      return text === "{" ? after(token) : endOf(token);
    }
    const isOperand = kind !== "mark" || text === "`" || (text === "(" && !endsValue(before));
    if (isOperand && !/^(\??\.|\*\*?|[/%])$/.test(before.text)) add({ isSum: true });
    if (kind === "string") {
      const names = [context.name ?? "", ...namesBefore(token)];
      if (names.some((name) => isNamedSecret(name, valueOf(token)))) this.#secrets.add(valueOf(token));
    }
    if (kind === "string" || kind === "number") add({ value: valueOf(token), isText: kind === "string" });
    else if (kind === "regex") add({ isPattern: true });
    else if (kind === "name") this.#readName(script, token);
    else if (token.close) {
      if (text === "(" && before.text === "RegExp") add({ isPattern: true });
      if (text === "(") this.#noteCall(script, token);
      this.#read(script, token.next, token.close.start, { ...context, isLive: context.isLive || isBody });
    }
    return after(token);
  }

  #noteCall(script, open) {
    const { calls } = this.#resolver;
    if (!calls.has(open.before.text)) calls.set(open.before.text, []);
    if (calls.get(open.before.text).length < 24) calls.get(open.before.text).push([script, open]);
  }

  #readName(script, token) {
    const isKey = token.next.text === ":" && /^[{,]$/.test(token.before.text);
    if (isKey || /^(exports|module|__name)$/.test(token.text) || token.next.text === "=") return;
    this.mentioned.add(token.text);
    if (isMember(token)) this.#members.add(token.text);
    this.follow(script.definitions(token, this.#resolver.classes));
  }

  result() {
    const found = this.#found.toSorted((a, b) => a.script.rank - b.script.rank || !!a.isLate - !!b.isLate);
    const sources = found
      .filter(({ isPattern }) => isPattern)
      .flatMap(({ script, token }) => {
        if (token.kind === "regex") return [[token.raw, token.flags]];
        const texts = this.#resolver.values(script, token.next).filter((value) => typeof value === "string");
        return texts.map((text) => [text, itemsOf(token)[1]?.raw]);
      });
    const patterns = this.#fitToShow(sources.map((source) => respelled(...source))).slice(0, 12);
    const spelled = sources.filter(
      (source) => patterns.includes(respelled(...source)) && /[\\[(*+?^$]/.test(source[0]),
    );
    const valuesIn = (some) =>
      some
        .flatMap((item) => this.#valuesOf(item))
        .filter((value) => !spelled.some(([text]) => text === value));
    const [ours, theirs] = [false, true].map((isLibrary) =>
      valuesIn(found.filter(({ script }) => (script.rank === LIBRARY) === isLibrary)),
    );
    const strings = this.#fitToShow(ours).slice(0, 150);
    const numbers = [...ours, ...theirs].filter((value) => Number.isSafeInteger(value) && value > 0);
    return {
      strings: [
        ...strings,
        ...this.#fitToShow(theirs)
          .filter((text) => !strings.includes(text))
          .slice(0, 40),
      ],
      patterns,
      numbers: [...new Set(numbers)].slice(0, 40),
    };
  }

  #valuesOf({ script, token, value, isSum }) {
    if (!isSum) return value ?? [];
    let next = after(token);
    while (next.text === ".") next = next.next.next;
    // A lone name adds nothing to what its definition gave.
    if (token.text !== "`" && !/^([-+*/%(]|\*\*|<<|>>)$/.test(next.text)) return [];
    const results = this.#resolver.values(script, token).slice(0, 4);
    return results.map((result) => (typeof result === "number" ? Math.floor(result) : result));
  }

  #fitToShow(values) {
    const texts = values.filter((value) => typeof value === "string" && value && value.length <= LONGEST);
    const isSecret = (text) =>
      SECRET_FORMS.some((form) => form.test(text)) || [...this.#secrets].some((key) => text.includes(key));
    return [...new Set(texts)].slice(0, 400).filter((text) => !isSecret(text));
  }
}

/** What is logged or imported, a type's name, and the name that tsx gives to a function. */
function isUnread({ text, kind, before, parent }) {
  if (kind === "string") {
    let operand = before.before;
    while (
      operand.parent === parent &&
      (operand.kind === "name" || operand.text === "." || operand.text === "?.") &&
      operand.text !== "typeof"
    )
      operand = operand.before;
    return (
      (parent?.before.text === "__name" && before.text === ",") ||
      (/^[=!]==?$/.test(before.text) && operand.text === "typeof")
    );
  }
  if (text !== "(") return false;
  return isMember(before)
    ? LOGGING.test(`${before.before.before.text}.${before.text}`)
    : IMPORTS.test(before.text);
}

/** A callback, or a function that is called where it is written, as a compiled enum is. */
function runsAtOnce(body) {
  const isArgument = body.parent?.text === "(" && body.parent.before.text !== "__name";
  return isArgument || (body.text === "{" && after(body).text === "(");
}

/** The names that a string is given to or compared with, as in `apiKey: env.KEY ?? "..."`. */
function namesBefore(string) {
  const names = [];
  let token = string.parent?.text === "`" ? string.parent : string;
  while (/^([=:]|[=!]==?|\?\?|\|\|)$/.test(token.before.text) && names.length < 4) {
    token = token.before.before;
    const name = token.text === "]" ? token.before : token;
    names.push(name.raw?.slice(0, 80) ?? name.text);
    while (isMember(token)) token = token.before.before;
  }
  return names;
}

function isNamedSecret(name, value) {
  // Not a marker such as END_TOKEN = "<|end_of_text|>", nor the name of a variable.
  if (/\s|^[<[{]|^[A-Z]+(_[A-Z]+)+$/.test(value)) return false;
  return value.length >= (SECRET_NAME.test(name) ? 8 : KEY_NAME.test(name) ? 16 : Infinity);
}
