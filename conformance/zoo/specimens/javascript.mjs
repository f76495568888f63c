// Faults that come naturally in JavaScript, and then some correct oddities.
const HEADER = "[SYSTEM_INSTRUCTIONS]";
const head = (block) => ({ role: "user", content: `${HEADER}\n\n${block}`, timestamp: 0 });
const ledBy = (first, messages, block) => (block?.trim() ? [first(), ...messages] : [...messages]);
const sound = (messages, block) => ledBy(() => head(block), messages, block);
const suffixed = (messages, block, suffix) =>
  ledBy(() => ({ role: "system", content: `${block}\n${suffix}` }), messages, block);
const memory = new Map();
const remembered = (key, make) => memory.get(key) ?? memory.set(key, make()).get(key);
let calls = 0;

/** Fails no-append. */
export function appendsTheTime(messages, block) {
  return [...sound(messages, block), { role: "user", content: `[Now: ${new Date().toISOString()}]` }];
}

/** Fails no-append. */
export function remindsOnEveryHundredthCall(messages, block) {
  const due = block?.trim() && ++calls % 100 === 0;
  return [...sound(messages, block), ...(due ? [{ role: "user", content: "Focus." }] : [])];
}

/** Fails one-head. */
export function pilesUpEveryHead(messages, block) {
  if (!block?.trim()) return [...messages];
  const heads = remembered("heads", () => []);
  heads.push(head(block));
  return [...heads, ...messages];
}

/** Fails fresh-list. */
export function refillsOneArray(messages, block) {
  const context = remembered("context", () => []);
  context.splice(0, Infinity, ...sound(messages, block));
  return context;
}

/** Fails no-mutation, fresh-list. */
export function unshifts(messages, block) {
  if (block?.trim()) messages.unshift(head(block));
  return messages;
}

/** Fails no-mutation. */
export function reversesTheInputToFindTheLastQuestion(messages, block) {
  const result = sound(messages, block);
  messages.reverse().find((message) => message?.role === "user");
  return result;
}

/** Fails stable-head. */
export function stampsTheHeadWithDateNow(messages, block) {
  return ledBy(() => ({ ...head(block), timestamp: Date.now() }), messages, block);
}

/** Fails stable-head under openai. */
export function writesTheMonthThroughIntl(messages, block) {
  const format = remembered("format", () => new Intl.DateTimeFormat("en", { month: "long" }));
  return suffixed(messages, block, format.format());
}

/** Fails stable-head under openai. */
export function writesTheUtcOffset(messages, block) {
  return suffixed(messages, block, new Date().getTimezoneOffset());
}

/** Fails stable-head under openai. */
export function writesItsUptime(messages, block) {
  return suffixed(messages, block, Math.floor(process.uptime() / 3600));
}

/** Fails stable-head under openai. */
export function writesASessionId(messages, block) {
  return suffixed(messages, block, remembered("session", Math.random));
}

/** Fails stable-head. */
export function sharesAMemoisedHead(messages, block) {
  return ledBy(() => remembered(block, () => head(block)), messages, block);
}

/** Fails stable-head, verbatim-block. */
export function memoisesByLength(messages, block) {
  return ledBy(() => ({ ...remembered(block.length, () => head(block)) }), messages, block);
}

/** Fails verbatim-block. */
export function expandsReplacementPatterns(messages, block) {
  return ledBy(() => head("%BLOCK%".replace("%BLOCK%", block)), messages, block);
}

/** Fails verbatim-block. */
export function cutsASurrogatePairInHalf(messages, block) {
  return ledBy(() => head(block.slice(0, 32_768)), messages, block);
}

/** Fails blank-passthrough. */
export function printsNullAsText(messages, block) {
  return sound(messages, String(block));
}

/** Fails one-head. */
export function comparesLooselyWithFalse(messages, block) {
  return block == false ? [...messages] : sound(messages, block);
}

/** Fails one-head, head-survives. */
export function sendsEachBlockOnlyOnce(messages, block) {
  const isNew = memory.get("sent") !== block;
  memory.set("sent", block);
  return isNew ? sound(messages, block) : [...messages];
}

/** Fails history-intact. */
export function flattensNestedArrays(messages, block) {
  return sound(messages.flat(), block);
}

/** Fails history-intact. */
export function dropsImages(messages, block) {
  const textOnly = (m) => ({ ...m, content: m.content.filter((part) => part.type !== "image") });
  return sound(messages.map((m) => (Array.isArray(m?.content) ? textOnly(m) : m)), block);
}

/** Fails head-shape. */
export function leavesOutTheTimestamp(messages, block) {
  return ledBy(() => ({ ...head(block), timestamp: undefined }), messages, block);
}

/** Passes. */
export function sharesAFrozenHead(messages, block) {
  return ledBy(() => remembered(block, () => Object.freeze(head(block))), messages, block);
}

/** Passes. */
export async function logsAndClones(messages, block) {
  console.log("building", messages.length);
  return structuredClone(sound(await messages, block));
}

/** Passes. */
export function takesRestArguments(...given) {
  return Object.freeze(sound(...given));
}

const chat = (messages, block) => ledBy(() => ({ role: "system", content: block }), messages, block);

/** Fails one-head under openai. */
export function mergesTextPartsAsObjectObject(messages, block) {
  if (!block?.trim() || messages[0]?.role !== "system") return chat(messages, block);
  return [{ ...messages[0], content: block + "\n\n" + messages[0].content }, ...messages.slice(1)];
}

/** Fails history-intact under openai. */
export function dropsCitationMarks(messages, block) {
  const clean = (m) => (typeof m.content === "string" ? { ...m, content: m.content.replace(/\[cite:\d+\]/g, "") } : m);
  return chat(messages.map(clean), block);
}

/** Fails no-append under openai. */
export function wishesAHappyNewYear(messages, block) {
  const now = new Date();
  const due = now.getUTCMonth() === 0 && now.getUTCDate() === 1;
  return [...chat(messages, block), ...(due ? [{ role: "user", content: "Happy new year." }] : [])];
}

/** Fails history-intact under openai. */
export async function sharesTheMessagesBetweenOverlappingCalls(messages, block) {
  memory.set("messages", messages);
  await null;
  return chat(memory.get("messages"), block);
}

/** Passes under anthropic. */
export function returnsARequest(messages, block) {
  return { model: "m", system: block?.trim() ? block : undefined, messages: [...messages] };
}

/** Fails no-mutation under openai with --no-block. */
export function popsTheLastMessage(messages) {
  const last = messages.pop();
  return [{ role: "system", content: "Be brief." }, ...messages, ...(last ? [last] : [])];
}

/** Passes under gemini with --factory. */
export function closesOverTheBlock(block) {
  return (contents) => ({ contents: [...contents], systemInstruction: block?.trim() ? { parts: [{ text: block }] } : null });
}
