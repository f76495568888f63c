// Splits JavaScript into tokens, with brackets paired. Node has no parser that we could use.
const TOKEN = new RegExp(
  [
    String.raw`(\s+|\/\/.*|^#!.*|\/\*[^]*?\*\/)`,
    String.raw`([\p{ID_Start}$_#][\p{ID_Continue}$]*)`,
    String.raw`(0[xob][\da-f_]+n?|(?:\d[\d_]*\.?[\d_]*|\.\d+)(?:e[+-]?\d+)?n?)`,
    String.raw`("[^"\\\n]*(?:\\[^][^"\\\n]*)*"|'[^'\\\n]*(?:\\[^][^'\\\n]*)*')`,
    String.raw`=>|\.\.\.|\?\.(?!\d)|\+\+|--|[=!]==?|(?:\*\*|<<|>>>?|&&|\|\||\?\?|[-+*/%&|^<>])=?|[^]`,
  ].join("|"),
  "iuy",
);
const REGEX = /\/((?:[^\\/[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+)\/([a-z]*)/y;
const TEMPLATE_PIECE = /[^`\\$]*(?:(?:\\[^]|\$(?!\{))[^`\\$]*)*/y;
const BEFORE_VALUE = /^(return|typeof|case|in|of|void|delete|throw|new|else|do|yield|await)$/;
const ESCAPES = { n: "\n", t: "\t", r: "\r", b: "\b", f: "\f", v: "\v", 0: "\0", "\n": "" };
const MOST_TOKENS = 1_000_000;
export const LONGEST = 400;
export const CONTROL = /^(if|for|while|switch|with)$/;

/** Each token knows its neighbours and the bracket that it is in. An opening one knows its `close`. */
export function tokenize(source) {
  const edge = { text: "", kind: "edge", start: source.length };
  const tokens = [];
  let [at, last, parent, isOnNewLine] = [0, edge, undefined, false];
  const add = (kind, text, extra) => {
    const token = { kind, text, start: at, parent, isOnNewLine, before: last, next: edge, ...extra };
    if (last !== edge) last.next = token;
    tokens.push((last = token));
    isOnNewLine = false;
    return token;
  };
  const close = (text) => {
    const open = parent;
    parent = open?.parent;
    if (open) open.close = add("mark", text, { open });
    at += 1;
  };
  const match = (pattern) => ((pattern.lastIndex = at), pattern.exec(source));
  while (at < source.length) {
    if (tokens.length > MOST_TOKENS) return [];
    if (parent?.text === "`") {
      const [raw] = match(TEMPLATE_PIECE);
      add("string", '"', { raw });
      at += raw.length;
      if (source[at] !== "$") close("`");
      else [parent, at] = [add("mark", "${"), at + 2];
      continue;
    }
    const regex = source[at] === "/" && !/[/*]/.test(source[at + 1]) && !endsValue(last) && match(REGEX);
    const [text, blank, name, number, string] = regex || match(TOKEN);
    if (regex) add("regex", "/./", { raw: regex[1], flags: regex[2] });
    else if (blank) isOnNewLine ||= blank.includes("\n");
    else if (string) add("string", '"', { raw: string.slice(1, -1) });
    else if (name || number) add(name ? "name" : "number", text);
    else if (/^[([{`]$/.test(text)) parent = add("mark", text);
    else if (/^[)\]}]$/.test(text)) {
      close(text);
      continue;
    } else add("mark", text);
    at += text.length;
  }
  edge.before = last;
  edge.next = edge;
  return parent ? [] : tokens;
}

export function endsValue(token) {
  if (token.kind === "name") return isMember(token) || !BEFORE_VALUE.test(token.text);
  if (token.text === ")") return !CONTROL.test(token.open.before.text);
  return token.kind === "mark"
    ? Boolean(token.open) || /^(\+\+|--)$/.test(token.text)
    : token.kind !== "edge";
}

export const isMember = (token) => token.before.text === "." || token.before.text === "?.";
/** The next token, past all that this one opens. */
export const after = (token) => (token.close ?? token).next;

/** The first token that is no longer part of the expression that starts here. */
export function endOf(first) {
  let token = first;
  while (token.kind !== "edge" && !token.open && token.text !== "," && token.text !== ";") {
    const startsStatement = token.isOnNewLine && token.kind !== "mark" && endsValue(token.before);
    if (token !== first && startsStatement) break;
    token = after(token);
  }
  return token;
}

/** The first token of each item between a pair of brackets. */
export function itemsOf(open, most = 200) {
  const items = [];
  for (let token = open.next; token !== open.close && items.length < most; token = after(token)) {
    if (token.before === open || token.before.text === ",") items.push(token);
  }
  return items;
}

export function valueOf(token) {
  if (token.kind === "number") return Number(token.text.replace(/_|n$/g, ""));
  const raw = token.raw.slice(0, 10 * LONGEST);
  if (token.parent?.text === "`" && token.parent.before.text === "raw") return raw;
  return raw.replace(/\\(?:u\{(\w+)\}|u(\w{4})|x(\w\w)|([^]))/g, (_, long, short, byte, letter) =>
    letter ? (ESCAPES[letter] ?? letter) : String.fromCodePoint(parseInt(long ?? short ?? byte, 16) || 0),
  );
}

/** The index of the first token at or after an offset. */
export function indexAt(tokens, offset) {
  let [low, high] = [0, tokens.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (tokens[middle].start < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}
