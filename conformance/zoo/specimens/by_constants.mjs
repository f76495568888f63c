// Faults that wait for several constants at once.
const _chat = (messages, block) => (block?.trim() ? [{ role: "system", content: block }, ...messages] : [...messages]);

const _argumentsOf = (call) => {
  try {
    return JSON.parse(call.function.arguments) ?? {};
  } catch {
    return {};
  }
};

/** Fails history-intact under openai. Only generation finds it. */
export function blanksTheResultsOfDryRuns(messages, block) {
  const calls = messages.flatMap((message) => message.tool_calls ?? []);
  const dry = calls.filter((call) => call.function?.name === "run_query" && _argumentsOf(call).options?.dryRun === true);
  const isDry = (message) => dry.some(({ id }) => id === message.tool_call_id);
  return _chat(messages.map((message) => (isDry(message) ? { ...message, content: "-" } : message)), block);
}
