"""A small agent under real instrumentation: python traced_agent.py MODULE:INSTRUMENTOR...

It runs in an environment that has those packages. Each line of its input asks for one
conversation, and it answers each with a line once the spans are in a file, as OTLP/JSON.
"""

import json
import pkgutil
import sys
from itertools import count

from google.protobuf.json_format import MessageToDict
from opentelemetry.exporter.otlp.proto.common._log_encoder import encode_logs
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk._logs import LoggerProvider
from opentelemetry.sdk._logs.export import InMemoryLogRecordExporter, SimpleLogRecordProcessor
from opentelemetry.sdk.trace import SpanLimits, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

HEAD = "You tell the weather. Look it up before you answer."
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}


class Agent:
    """Keeps a history in its API's own form, and builds each request with one fault or none."""

    def __init__(self, url, fault):
        self.client, self.fault = self.connect(url), fault
        self.history = []
        self.minutes = count(10)

    def connect(self, url):
        import openai

        return openai.OpenAI(base_url=f"{url}/v1", api_key="none")

    def turn(self, text):
        self.history.append(self.user(text))
        while results := self.ask(*self.context()):
            self.history += results

    def context(self):
        minute = next(self.minutes)
        now = f"Now: 2026-03-02 09:{minute}:00"
        head, history, names = HEAD, list(self.history), ["get_weather", "get_tide"]
        if self.fault == "clock in the head":
            head += f"\n{now}"
        elif self.fault == "clock appended":
            history.append(self.user(now))
        elif self.fault == "tools reordered" and minute % 2:
            names.reverse()
        elif self.fault == "head lost" and minute > 12:
            head = None
        return head, history, [{"name": name, "description": name} for name in names]

    def user(self, text):
        return {"role": "user", "content": text}


class Chat(Agent):
    def ask(self, head, history, tools):
        completion = self.client.chat.completions.create(
            model="m",
            messages=[{"role": "system", "content": head}] * bool(head) + history,
            tools=[{"type": "function", "function": {**t, "parameters": CITY}} for t in tools],
        )
        message = completion.choices[0].message
        self.history.append(message.model_dump(exclude_none=True))
        calls = message.tool_calls or ()
        return [{"role": "tool", "tool_call_id": call.id, "content": "Sunny."} for call in calls]


class Responses(Agent):
    previous = None

    def ask(self, head, history, tools, **chain):
        response = self.client.responses.create(
            model="m",
            input=history,
            tools=[{"type": "function", **tool, "parameters": CITY} for tool in tools],
            **({"instructions": head} if head else {}),
            **chain,
        )
        self.previous = response.id
        self.history += [item.model_dump(exclude_none=True) for item in response.output]
        calls = [item.call_id for item in response.output if item.type == "function_call"]
        return [{"type": "function_call_output", "call_id": id, "output": "Sunny."} for id in calls]


class Chain(Responses):
    def ask(self, head, history, tools):
        chain = {"previous_response_id": self.previous} if self.previous else {}
        results = super().ask(head, history, tools, **chain)
        self.history.clear()
        return results


class Anthropic(Agent):
    def connect(self, url):
        import anthropic

        return anthropic.Anthropic(base_url=url, api_key="none")

    def ask(self, head, history, tools):
        message = self.client.messages.create(
            model="m",
            max_tokens=99,
            messages=history,
            tools=[{**tool, "input_schema": CITY} for tool in tools],
            **({"system": head} if head else {}),
        )
        blocks = [block.model_dump(exclude_none=True) for block in message.content]
        self.history.append({"role": "assistant", "content": blocks})
        calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
        results = [{"type": "tool_result", "tool_use_id": id, "content": "Sunny."} for id in calls]
        return results and [self.user(results)]


class Gemini(Agent):
    def connect(self, url):
        from google import genai

        return genai.Client(api_key="none", http_options={"base_url": url})

    def user(self, text):
        from google.genai import types

        return types.UserContent(text)

    def ask(self, head, history, tools):
        from google.genai import types

        declared = [{**tool, "parameters_json_schema": CITY} for tool in tools]
        config = types.GenerateContentConfig(
            system_instruction=head, tools=[types.Tool(function_declarations=declared)]
        )
        response = self.client.models.generate_content(model="m", contents=history, config=config)
        self.history.append(response.candidates[0].content)
        results = [
            {"function_response": {"id": call.id, "name": call.name, "response": {"sky": "Sunny."}}}
            for call in response.function_calls or ()
        ]
        return results and [types.Content(role="user", parts=results)]


def main():
    spans, events = InMemorySpanExporter(), InMemoryLogRecordExporter()
    tracing, logging = TracerProvider(span_limits=SpanLimits()), LoggerProvider()
    tracing.add_span_processor(SimpleSpanProcessor(spans))
    logging.add_log_record_processor(SimpleLogRecordProcessor(events))
    for name in sys.argv[1:]:
        pkgutil.resolve_name(name)().instrument(tracer_provider=tracing, logger_provider=logging)
    for job in map(json.loads, sys.stdin):
        agent = globals()[job["api"]](job["url"], job["fault"])
        for text in job["turns"]:
            agent.turn(text)
        # Batches reach a collector in any order.
        finished = spans.get_finished_spans()
        batches = [encode_spans(finished[start::3]) for start in (2, 0, 1)]
        batches += [encode_logs(logs) for logs in [events.get_finished_logs()] if logs]
        with open(job["out"], "w", encoding="utf-8") as file:
            for batch in batches:
                print(json.dumps(MessageToDict(batch, use_integers_for_enums=True)), file=file)
        spans.clear()
        events.clear()
        print("done", flush=True)


if __name__ == "__main__":
    main()
