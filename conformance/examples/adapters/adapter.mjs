// An adapter in JavaScript: onehead check -- node adapter.mjs
import { createInterface } from "node:readline";

// Your function goes here.
function withSystemBlock(messages, block) {
  const head = { role: "user", content: "[SYSTEM_INSTRUCTIONS]\n\n" + block, timestamp: 0 };
  return (block ?? "").trim() === "" ? messages.slice() : [head].concat(messages);
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, messages, block, spoil } = JSON.parse(line);
  const size = messages.length;
  try {
    const result = withSystemBlock(messages, block);
    const spoiled = Boolean(spoil) && result.length > size;
    const same_list = result === messages;
    console.log(JSON.stringify({ id, result, input: messages, same_list, spoiled }));
    if (spoiled) Reflect.set(result[0], "content", "edited by the caller");
  } catch (error) {
    console.log(JSON.stringify({ id, error: String(error?.stack ?? error) }));
  }
}
