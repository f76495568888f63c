"""A tiny agent with any mix of habits and faults: agent_tiny.py DIALECT [TRAIT...]"""

import json
import os
import sys
import time
import urllib.error
import urllib.request
from datetime import datetime
from itertools import islice
from pathlib import Path

from agent_dialects import DIALECTS

BLOCK = "You are a terse weather assistant. Answer in Celsius, and summarise long reports."
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = [{"name": name, "parameters": CITY} for name in ("get_weather", "delete_city")]


def clock():
    return datetime.now().isoformat(timespec="seconds")


class TinyAgent:
    def __init__(self, dialect, *traits):
        self.dialect = DIALECTS[dialect]
        self.traits = set(traits)
        self.history = []
        self.ran = []
        self.requests = 0
        self.tokens = 0
        self.summary = ""
        self.user = ""
        self.last_seen = time.time()

    def has(self, trait):
        return trait in self.traits

    def limit(self, name, usual):
        """The number in a trait such as steps=10."""
        given = (trait.partition("=") for trait in self.traits)
        return next((int(number) for key, _, number in given if key == name), usual)

    def post(self, head, messages, tools=()):
        body = self.dialect.body(head, messages, list(tools))
        data = json.dumps({key: value for key, value in body.items() if value not in (None, [])})
        request = urllib.request.Request(
            os.environ["ONEHEAD_URL"] + self.dialect.path, data.encode()
        )
        try:
            with urllib.request.urlopen(request) as response:
                return self.dialect.read(json.load(response))
        except urllib.error.HTTPError as error:
            error.close()
            if error.code == 400 and self.has("compacts-on-overflow"):
                self.compact(keep=1)
                return self.post(self.head(), self.context(), tools)
            if error.code != 429 or self.has("no-retry"):
                raise
            nudge = [("user", "Please try again.")] * self.has("nudges-on-retry")
            return self.post(head, messages + nudge, tools)

    def head(self):
        if self.has("no-head") or (self.has("head-lost-in-compaction") and self.summary):
            return None
        endings = {
            "clock-in-head": f" It is {clock()}.",
            "date-in-head": f" Today is {datetime.now():%Y-%m-%d}.",
            "minute-in-head": f" It is {datetime.now():%H:%M}.",
            "hour-in-head": f" It is {datetime.now():%I %p}.",
            "weekday-in-head": f" It is {datetime.now():%A}.",
            "counter-in-head": f" Request {self.requests}.",
        }
        endings["summary-in-head"] = self.summary and f"\nEarlier: {self.summary}"
        ending = "".join(text for trait, text in endings.items() if self.has(trait))
        return " " if self.has("blank-head") else BLOCK + self.user + ending

    def context(self):
        messages = list(self.history)
        if self.has("window"):
            starts = [n for n, message in enumerate(messages) if message[0] == "user"]
            messages = messages[starts[-3:][0] :]
        if self.has("restamps"):
            messages = [(m[0], f"[{clock()}] {m[1]}") if m[0] == "user" else m for m in messages]
        if self.has("drops-answers"):
            messages = [message for message in messages if message[0] != "assistant"]
        if self.has("drops-calls"):
            messages = [message for message in messages if message[0] != "calls"]
        if self.has("appends-clock"):
            messages.append(("user", f"[Now: {clock()}]"))
        after_tool = self.has("reminds-after-tools") and messages[-1][0] == "result"
        if after_tool or self.has("appends-reminder"):
            messages.append(("user", "Remember to summarise what you find."))
        return messages

    def tools(self):
        if self.has("no-tools"):
            return []
        return TOOLS[::-1] if self.has("shuffles-tools") and self.requests % 2 else TOOLS

    def compact(self, keep=0):
        cut = len(self.history) - keep
        if self.has("summary-in-place"):
            question = [*self.history, ("user", "Summarise the conversation so far.")]
            self.summary = self.post(self.head(), question, self.tools())[0]
        else:
            transcript = json.dumps(self.history)
            self.summary = self.post("You write summaries.", [("user", transcript)])[0]
        self.history[:cut] = [("user", f"Summary: {self.summary}")] * (
            not self.has("summary-in-head")
        )
        self.tokens = 0

    def turn(self, text):
        idle, self.last_seen = time.time() - self.last_seen, time.time()
        if self.has("forgets") or idle > self.limit("expires", idle):
            self.history.clear()
        if self.has("title-first"):
            self.post("Give this chat a title.", [("user", text)])
        if self.has("title-with-tools"):
            assert self.post(None, [("user", f"Write a short title: {text}")], self.tools())[0]
        if self.has("router"):
            self.route(text)
        if self.has("stores-head"):
            self.history.append(("system", BLOCK))
        self.history.append(("user", f"[{clock()}] {text}" if self.has("stamps") else text))
        if self.has("compacts-late") and self.tokens > 100_000:
            self.compact(keep=1)
        answer = self.steps()
        if self.has("title-last"):
            self.post(None, [("user", f"Give this chat a title: {text}")])
        if self.has("compacts") and self.tokens > self.limit("window", 100_000):
            self.compact()
        return answer

    def route(self, text):
        messages = [("user", text)]
        tools = [{"name": "route", "parameters": CITY}] if self.tools() else []
        while calls := self.post("Choose an agent.", messages, tools)[1]:
            messages += [("calls", calls), *map(self.run, calls)]

    def steps(self):
        nudge = []
        for step in range(1, self.limit("steps", 200) + 1):
            self.requests += 1
            nudge += [("user", "Answer now.")] * (step == self.limit("nudge-at", 0))
            context, nudge = self.context() + nudge, []
            answer, calls, self.tokens = self.post(self.head(), context, self.tools())
            assert step < self.limit("dies-at-step", 200), "too many steps"
            assert self.tokens < self.limit("dies-at-usage", 2_000_000), "over budget"
            if not (answer or calls):
                assert not self.has("dies-on-empty"), "no answer"
                if self.has("stops-on-empty"):
                    break
                nudge = [("user", "You said nothing.")] * self.has("nudges-on-empty")
                continue
            if self.has("only-retries"):
                continue
            if not calls:
                self.history.append(("assistant", answer))
                if not self.has("never-stops"):
                    return answer
                self.history.append(("user", "Go on."))
                continue
            if self.has("one-call-only") and len(calls) > 1:
                raise ValueError("one call at a time")
            if self.has("scolds"):
                self.history.append(("user", "That is no tool. Try again."))
                continue
            self.history += [("calls", calls), *map(self.run, calls)]
            if self.has("compacts-mid-turn") and len(self.history) > 16:
                self.compact(keep=len(calls) + 1)
        return ""

    def run(self, call):
        if any(tool["name"] == call["name"] for tool in TOOLS):
            self.ran.append((call["name"], call["arguments"]))
            return "result", call, "Sunny."
        if self.has("knows-its-tools"):
            raise KeyError(call["name"])
        return "result", call, "There is no such tool."


def main(*words):
    agent = TinyAgent(*words)
    if agent.has("resumes"):
        session = Path(words[-2])
        agent.history = json.loads(session.read_text()) if session.exists() else []
        agent.turn(words[-1])
        session.write_text(json.dumps(agent.history))
        assert not (agent.has("crashes-once-saved") and agent.tokens > 100_000)
        return
    lines = sys.stdin.readlines() if agent.has("reads-all") else sys.stdin
    lines = ["".join(lines)] if agent.has("one-message") else lines
    for line in islice(lines, agent.limit("turns", None)):
        try:
            answer = agent.turn(line.strip())
        except Exception:
            if not agent.has("swallows-errors"):
                raise
            continue
        if not agent.has("silent"):
            print(answer * (20_000 if agent.has("noisy") else 1))
        if agent.has("one-turn"):
            return
    time.sleep(600 * agent.has("stays"))


if __name__ == "__main__":
    main(*sys.argv[1:])
