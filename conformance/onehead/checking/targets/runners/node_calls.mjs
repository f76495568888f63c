// Calls a JavaScript function for one request, and watches what it does.
const TIMING_MILLISECONDS = 1000;
const HERE = new URL(".", import.meta.url).href;
const { parse, stringify } = JSON;

/** The function cannot be checked at all. */
export class Unfit extends Error {}

/** The target's own frames, and none of ours or of Node's. */
export function stackOf(error) {
  const ours = (line) => /^\s+at /.test(line) && (line.includes(HERE) || line.includes("node:"));
  const lines = String(error?.stack ?? error).split("\n");
  return lines.filter((line) => !ours(line)).join("\n").slice(0, 4000) || "(no message)";
}

export class Caller {
  #call; #toNative; #fromNative; #isNative;
  #hasAnswered = false;
  #conversation = null;
  #stored = [];
  #lastResult = null;
  #lastItems = [];

  constructor(call, toNative, fromNative) {
    if (!toNative !== !fromNative) {
      throw new Unfit("the glue must export both to_native and from_native, or neither");
    }
    this.#call = call;
    this.#isNative = Boolean(toNative);
    this.#toNative = toNative ?? ((messages) => messages);
    this.#fromNative = fromNative ?? ((messages) => messages);
  }

  async answer(request) {
    const reply = { id: request.id };
    let argument;
    try {
      argument = await this.#argument(request);
      if (this.#isNative) reply.given = parse(stringify(await this.#fromNative(argument)));
    } catch (error) {
      return stringify({ id: request.id, refused: true, error: stackOf(error) });
    }
    const first = !this.#hasAnswered;
    this.#hasAnswered = true;
    let line;
    try {
      if (request.rounds) {
        return stringify({ id: request.id, result: [], seconds: await this.#time(argument, request) });
      }
      line = await this.#watch(argument, request, reply);
    } catch (error) {
      line = stringify({ ...reply, error: stackOf(error) });
    }
    if (!first || Array.isArray(parse(line).result)) return line;
    return stringify({ ...parse(line), unfit: await this.#wrongSignature(request, parse(line)) });
  }

  /** Within a conversation, the same list and messages as last time, as a host has them. */
  #argument({ messages, conversation }) {
    if (conversation === undefined || this.#isNative) return this.#toNative(messages);
    if (conversation !== this.#conversation || !Object.isExtensible(this.#stored)) {
      [this.#conversation, this.#stored] = [conversation, []];
    }
    const stored = this.#stored;
    let kept = 0;
    while (kept < messages.length && stringify(stored[kept]) === stringify(messages[kept])) kept++;
    stored.splice(kept, Infinity, ...messages.slice(kept));
    return stored;
  }

  async #watch(argument, request, reply) {
    const spared = request.spoil ? identities(argument) : null;
    const before = this.#isNative ? snapshot(argument) : null;
    const result = await this.#call(argument, request.block);
    const after = this.#isNative ? snapshot(argument) : null;
    const spoiled = Boolean(request.spoil) && Array.isArray(result);
    const line = stringify({
      ...reply,
      native: stringify(before) === stringify(after) ? undefined : [before, after],
      result: result == null || typeof result === "function" ? null : await this.#fromNative(result),
      input: await this.#fromNative(argument),
      same_list: result === argument,
      refilled: (this.#refills(result) && result !== argument) || undefined,
      spoiled,
    });
    if (spoiled) overwrite(result[0], spared);
    return line;
  }

  /** Whether this is the last call's array, with other things in it. */
  #refills(result) {
    const [last, items] = [this.#lastResult, this.#lastItems];
    const now = Array.isArray(result) ? [...result] : [];
    [this.#lastResult, this.#lastItems] = [result, now];
    return result === last && (now.length !== items.length || now.some((item, at) => item !== items[at]));
  }

  async #time(argument, { block, rounds }) {
    const seconds = [];
    for (let spent = 0; seconds.length < rounds && spent < TIMING_MILLISECONDS; ) {
      const copy = [...argument];
      const start = performance.now();
      const result = this.#call(copy, block);
      if (result instanceof Promise) await result;
      const elapsed = performance.now() - start;
      spent += elapsed;
      seconds.push(elapsed / 1000);
    }
    return seconds;
  }

  /** JavaScript takes any arguments, so a wrong signature shows only when the first call fails. */
  async #wrongSignature({ block }, { error }) {
    const count = this.#call.length;
    if (count !== 2) {
      const outcome = error ? `threw:\n${error}` : "returned no array";
      return `wrong signature: the function declares ${count} parameter(s), not (messages, block), and its first call ${outcome}`;
    }
    try {
      const messages = await this.#toNative([{ role: "user", content: "hi" }]);
      if ((await this.#call(block, messages))[1] === messages[0]) {
        return "the function takes (block, messages). It must take (messages, block).";
      }
    } catch {
      // It fails either way round, which is a failure and no matter of signature.
    }
    return undefined;
  }
}

const isObject = (value) => typeof value === "object" && value !== null;
const publicEntries = (value) => Object.entries(value).filter(([key]) => !key.startsWith("_"));

function snapshot(value, within = []) {
  if (!isObject(value)) return typeof value === "bigint" ? String(value) : value;
  if (within.includes(value)) return null;
  if (value instanceof Date) return value.getTime();
  const inner = (item) => snapshot(item, [...within, value]);
  if (Array.isArray(value) || value instanceof Map || value instanceof Set) return [...value].map(inner);
  return Object.fromEntries(publicEntries(value).map(([key, item]) => [key, inner(item)]));
}

function identities(value, found = new Set()) {
  if (isObject(value) && !found.has(value)) {
    found.add(value);
    for (const item of Object.values(value)) identities(item, found);
  }
  return found;
}

/** Edits the head's texts in place. What it shares with the history is left alone. */
function overwrite(value, spared) {
  if (!isObject(value) || spared.has(value)) return;
  spared.add(value);
  for (const [key, item] of publicEntries(value)) {
    if (typeof item !== "string") overwrite(item, spared);
    // Reflect.set leaves a frozen head as it is, and that one is safe to share.
    else if (key !== "role" && key !== "type") Reflect.set(value, key, "edited by the caller");
  }
}
