// Calls a JavaScript function for one request, and watches what it does.
import { readFileSync } from "node:fs";

const TIMING_MILLISECONDS = 1000;
const NEVER_CALLED = "the function returns a function, which nothing would call. See --factory.";
const HERE = new URL(".", import.meta.url).href;
const { parse, stringify } = JSON;
const now = performance.now.bind(performance);
const HISTORY_KEYS = ["messages", "contents", "input"];
const HEAD_KEYS = ["system", "instructions", "systemInstruction", "system_instruction"];

/** The function cannot be checked at all. */
export class Unfit extends Error {}

/** The target's own frames, and none of ours, Node's or a loader's. */
export function stackOf(error) {
  const ours = (line) => /^\s+at /.test(line) && (line.includes(HERE) || /node:|node_modules.(jiti|tsx)\b/.test(line));
  const lines = String(error?.stack ?? error).split("\n");
  return lines.filter((line) => !ours(line)).join("\n").slice(0, 4000) || "(no message)";
}

/** Whether a `throw` made it, and not the language or Node. */
function isDeliberate(error) {
  if (!(error instanceof Error)) return true;
  const [, file, line] = /^\s+at (?:.*?\()?(.*?)(?::(\d+):\d+)?\)?$/m.exec(error.stack) ?? [];
  if (!line || file.startsWith("node:")) return false;
  if (![TypeError, RangeError, ReferenceError, SyntaxError, URIError].includes(error.constructor)) return true;
  try {
    const text = readFileSync(file.startsWith("file:") ? new URL(file) : file, "utf8");
    return text.split("\n")[line - 1].includes(`${error.name}(`);
  } catch {
    return false;
  }
}

export class Caller {
  #callee; #glue; #clock;
  #conversation = null;
  #stored = [];
  #lastList = null;
  #lastItems = [];

  constructor(callee, glue, clock) {
    if (!glue.toNative !== !glue.fromNative) {
      throw new Unfit("the glue must export both to_native and from_native, or neither");
    }
    const { samples = [], allowText = [] } = glue;
    if (!Array.isArray(samples) || !samples.every(Array.isArray)) {
      throw new Unfit("samples must be an array of histories, each an array of messages");
    }
    if (!Array.isArray(allowText) || !allowText.every((text) => typeof text === "string" && text.trim())) {
      throw new Unfit("allow_text must be an array of texts, none of them empty");
    }
    [this.samples, this.allowText] = [samples.length, allowText];
    [this.#callee, this.#glue, this.#clock] = [callee, glue, clock];
    this.takesOne = callee.takesOne;
  }

  async answer(request, watcher) {
    const reply = { id: request.id };
    const calls = [];
    this.#clock.set(request.clock);
    try {
      for (const call of [request, ...(request.during ?? [])]) {
        if (this.#glue.accepts && !("sample" in call) && !(await this.#glue.accepts(call.messages, call.block))) {
          return stringify({ ...reply, declined: "accepts returned false" });
        }
        calls.push([await this.#argument(call), call.block]);
      }
      if (this.#glue.toNative || "sample" in request) {
        reply.given = parse(stringify(await this.#fromNative(calls[0][0])));
      }
    } catch (error) {
      return stringify({ ...reply, declined: `the glue raised ${String(error).split("\n")[0].slice(0, 200)}` });
    }
    try {
      if (request.rounds) return stringify({ ...reply, result: [], seconds: await this.#time(calls[0], request) });
      return await this.#watch(calls, request, reply, watcher);
    } catch (error) {
      reply.error = stackOf(error);
      Object.assign(reply, { deliberate: isDeliberate(error), misfit: this.#callee.misfit(request.mode, reply.error) });
      try {
        return stringify({ ...reply, input: await this.#fromNative(calls[0][0]) });
      } catch {
        return stringify(reply);
      }
    }
  }

  #fromNative(messages) {
    return this.#glue.fromNative ? this.#glue.fromNative(messages) : messages;
  }

  /** Within a conversation, the same list and messages as last time, as a host has them. */
  async #argument({ messages, conversation, sample }) {
    if (sample !== undefined) {
      const front = this.#glue.toNative && messages.length ? await this.#glue.toNative(messages) : messages;
      return [...front, ...deepCopy(this.#glue.samples[sample])];
    }
    if (this.#glue.toNative) return this.#glue.toNative(messages);
    if (conversation === undefined) return messages;
    if (conversation !== this.#conversation || !Object.isExtensible(this.#stored)) {
      [this.#conversation, this.#stored] = [conversation, []];
    }
    const stored = this.#stored;
    let kept = 0;
    while (kept < messages.length && stringify(stored[kept]) === stringify(messages[kept])) kept++;
    stored.splice(kept, Infinity, ...messages.slice(kept));
    return stored;
  }

  async #watch(calls, request, reply, watcher) {
    const [argument] = calls[0];
    const spared = request.spoil ? identities(argument) : null;
    const isNative = "given" in reply;
    const before = isNative && snapshot(argument);
    const given = !isNative && stringify(argument);
    let result;
    this.#clock.wasRead = false;
    try {
      result = await this.#call(calls, request.mode, reply);
      // A result that nobody reads may not have done its work yet.
      if (request.input_only && typeof result?.next === "function") while (!(await result.next()).done);
    } finally {
      reply.new_lines = (watcher && watcher.ranNewLines()) || undefined;
      reply.read_clock = this.#clock.wasRead || undefined;
      const after = isNative && snapshot(argument);
      if (stringify(before) !== stringify(after)) reply.native = [before, after];
    }
    const input = await this.#fromNative(argument);
    if (request.input_only) {
      return stringify({ ...reply, result: null, input, misfit: typeof result === "function" ? NEVER_CALLED : undefined });
    }
    const shown = asRequest(result) ?? result;
    const place = placeOfHistory(shown);
    const messages = place === undefined ? shown : shown[place];
    const spoiled = Boolean(request.spoil) && isObject(shown);
    const returned = result == null || typeof result === "function" ? null : await this.#converted(result, shown, place, request);
    const line = stringify({
      ...reply,
      ...(given && given === stringify(input) ? withoutTheInput(returned, input) : { result: returned, input }),
      same_list: messages === argument || result === argument,
      refilled: (this.#refills(messages) && messages !== argument) || undefined,
      misfit: isObject(result) ? undefined : this.#callee.misfit(request.mode),
      spoiled,
    });
    if (spoiled) overwrite(headsIn(shown, place, request.messages.length), spared);
    return line;
  }

  async #call([own, ...others], mode, reply) {
    const start = (call) => this.#callee.call(mode, ...call);
    if (!others.length) {
      const result = start(own);
      reply.awaited = typeof result?.then === "function" || undefined;
      return result;
    }
    const half = others.length >> 1;
    const results = others.toSpliced(half, 0, own).map(async (call) => start(call));
    await Promise.allSettled(results);
    return results[half];
  }

  /** `from_native` is for messages. Where lists are the rule, it may take a whole result. */
  async #converted(result, shown, place, request) {
    if (!this.#glue.fromNative || request.converts) return shown;
    if (place === undefined || !request.returns_requests) {
      try {
        return await this.#fromNative(result);
      } catch (error) {
        if (place === undefined) throw error;
      }
    }
    return Object.assign(Array.isArray(shown) ? [] : {}, shown, { [place]: await this.#fromNative(shown[place]) });
  }

  /** Whether this is the last call's array, with other things in it. */
  #refills(messages) {
    const [last, items] = [this.#lastList, this.#lastItems];
    const held = Array.isArray(messages) ? [...messages] : [];
    [this.#lastList, this.#lastItems] = [messages, held];
    return messages === last && (held.length !== items.length || held.some((item, at) => item !== items[at]));
  }

  async #time([argument, block], { mode, rounds }) {
    const seconds = [];
    for (let spent = 0; seconds.length < rounds && spent < TIMING_MILLISECONDS; ) {
      const copy = [...argument];
      const start = now();
      const result = this.#callee.call(mode, copy, block);
      if (result instanceof Promise) await result;
      const elapsed = now() - start;
      spent += elapsed;
      seconds.push(elapsed / 1000);
    }
    return seconds;
  }
}

/** Sending an untouched history back, twice, would take a quarter of a check's time. */
function withoutTheInput(result, input) {
  const start = Array.isArray(result) && !result.toJSON ? result.length - input.length : -1;
  const follows = start >= 0 && input.every((message, at) => message === result[start + at]);
  return { result: follows ? result.slice(0, start) : result, then_the_input: follows, untouched: true };
}

/** A request's history and instructions. Its other fields may hold anything, even a key. */
function asRequest(result) {
  if (!isObject(result) || Array.isArray(result)) return undefined;
  const kept = [...HEAD_KEYS, ...HISTORY_KEYS].filter((key) => key in result).map((key) => [key, result[key]]);
  if (isObject(result.config)) kept.push(["config", asRequest(result.config)]);
  return Object.fromEntries(kept.length ? kept : Object.keys(result).map((key) => [key, null]));
}

/** The key or index of the messages in a request or a pair. Undefined in a plain array. */
function placeOfHistory(result) {
  if (Array.isArray(result)) return result.length === 2 && Array.isArray(result[1]) ? 1 : undefined;
  return isObject(result) ? HISTORY_KEYS.find((key) => key in result) : undefined;
}

/** The parts of a result that carry instructions, where `given` messages went in. */
function headsIn(result, place, given) {
  if (place === undefined) return [result[0]];
  const added = result[place]?.length > given ? [result[place][0]] : [];
  return [...added, ...Object.entries(result).filter(([key]) => key !== String(place)).map(([, item]) => item)];
}

const isObject = (value) => typeof value === "object" && value !== null;
const publicEntries = (value) =>
  Object.entries(value).filter(([key]) => value.constructor === Object || !key.startsWith("_"));

/** Unlike structuredClone, it keeps each object's class. */
function deepCopy(value, copies = new Map()) {
  if (!isObject(value)) return value;
  if (copies.has(value)) return copies.get(value);
  const inner = (item) => deepCopy(item, copies);
  if (value instanceof Map || value instanceof Set) return new value.constructor([...value].map(inner));
  if (value instanceof URL) return new URL(value);
  if (Buffer.isBuffer(value)) return Buffer.from(value);
  if (ArrayBuffer.isView(value) || [Date, RegExp, ArrayBuffer].includes(value.constructor)) return structuredClone(value);
  const copy = Array.isArray(value) ? [] : Object.create(Object.getPrototypeOf(value));
  copies.set(value, copy);
  for (const key of Reflect.ownKeys(value)) {
    const field = Object.getOwnPropertyDescriptor(value, key);
    Object.defineProperty(copy, key, "value" in field ? { ...field, value: inner(field.value) } : field);
  }
  return copy;
}

function snapshot(value, within = []) {
  if (!isObject(value)) return typeof value === "bigint" ? String(value) : value;
  if (within.includes(value)) return null;
  if (value instanceof Date) return value.getTime();
  if (value instanceof URL) return value.href;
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
