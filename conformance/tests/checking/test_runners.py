"""What the Python and Node runners answer to single calls."""

import time
from contextlib import closing

import pytest

from onehead.checking.case import MORNING, Case
from onehead.checking.targets.base import SETTINGS
from onehead.core.errors import CouldNotCheck
from single_calls import both, opened

HI = [{"role": "user", "content": "hi"}]
SYSTEM = [{"role": "system", "content": "a"}]


@both(
    """
    class Message:
        def __init__(self, role, content):
            self.role, self.content, self.extra = role, content, {"deep": [{"seen": 0}]}
    to_native = lambda messages: [Message(**m) for m in messages]
    from_native = lambda messages: [{"role": m.role, "content": m.content} for m in messages]
    accepts = lambda messages, block: False
    samples = [[Message("user", "hi")]]
    def build(messages):
        messages[-1].extra["deep"][0]["seen"] += 1
        return messages[:]
    """,
    """
    class Message {
      constructor(data) { Object.assign(this, data, { extra: { deep: [{ seen: 0 }] } }); }
      plain() { return { role: this.role, content: this.content }; }
    }
    export const to_native = (messages) => messages.map((m) => new Message(m));
    export const from_native = (messages) => messages.map((m) => m.plain());
    export const accepts = () => false;
    export const samples = [[new Message({ role: "user", content: "hi" })]];
    export const build = (messages) => (messages.at(-1).extra.deep[0].seen++, [...messages]);
    """,
)
def test_each_call_gets_its_own_copy_of_a_sample_and_is_watched(project, file, source):
    with closing(opened(project, file, source, inline_block=True)) as target:
        instance = target.start()
        for front in ([], SYSTEM):
            answer = instance.call(Case(front, "a", sample=0))
            assert answer.given == answer.input == answer.result == front + HI
            assert [side[-1]["extra"]["deep"][0]["seen"] for side in answer.native] == [0, 1]
        assert target.facts["samples"] == 1


@both(
    "samples = [{'role': 'user'}]\nbuild = lambda messages, block: messages",
    "export const samples = [{ role: 'user' }], build = (messages, block) => messages;",
)
def test_one_history_is_not_a_list_of_samples(project, file, source):
    target = opened(project, file, source)
    with closing(target), pytest.raises(CouldNotCheck, match="of histories, each a"):
        target.start().load()


@both(
    """
    to_native = lambda messages: [m["content"] for m in messages]
    from_native = lambda texts: [{"role": "user", "content": text} for text in texts]
    build = lambda texts, block: {"contents": texts[:], "api_key": "k"}
    """,
    """
    export const to_native = (messages) => messages.map((m) => m.content);
    export const from_native = (texts) => texts.map((content) => ({ role: "user", content }));
    export const build = (texts, block) => ({ contents: [...texts], api_key: "k" });
    """,
)
def test_a_converted_result_does_not_go_through_from_native(project, file, source):
    with closing(opened(project, file, source, returns="gemini")) as target:
        answer = target.start().call(Case(HI, "a"))
    assert (answer.result, answer.input) == ({"contents": ["hi"]}, HI)


@both(
    """
    import datetime, time
    loaded = time.time()
    build = lambda messages, block: [loaded, time.time(), datetime.datetime.now().hour]
    """,
    """
    const loaded = Date.now() / 1000;
    export const build = (messages, block) => [loaded, Date.now() / 1000, new Date().getHours()];
    """,
)
def test_it_loads_now_and_is_called_at_a_past_time_in_utc(project, file, source, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    with closing(opened(project, file, source)) as target:
        instance = target.start()
        assert instance.call(Case(HI, "a", clock=10**9)).result[1] == pytest.approx(1e9, abs=60)
        loaded, called, hour = instance.call(Case(HI, "a")).result
        assert (loaded, called) == pytest.approx((time.time(), MORNING), abs=60)
        assert hour == 9
        assert target.start(SETTINGS["other-zone"]).call(Case(HI, "a")).result[2] in (22, 23)


@both(
    """
    import json, os
    class TooLong(Exception): pass
    def build(messages, block):
        if block == "own": raise TooLong("does not fit")
        if block == "built-in": raise TypeError("only text")
        if block == "lookup": return messages[0]["name"]
        if block == "parse": return json.loads("{")
        return os.environ["NO_SUCH_VARIABLE"]
    """,
    """
    import { readFileSync } from "node:fs";
    export function build(messages, block) {
      if (block === "own") throw new Error("does not fit");
      if (block === "built-in") throw new TypeError("only text");
      if (block === "lookup") return messages[0].name.length;
      if (block === "parse") return JSON.parse("{");
      return readFileSync("no such file");
    }
    """,
)
def test_only_a_written_raise_is_deliberate(project, file, source):
    with closing(opened(project, file, source)) as target:
        instance = target.start()
        blocks = ["own", "built-in", "lookup", "parse", "library"]
        answers = [instance.call(Case(HI, block)) for block in blocks]
    assert all(answer.error for answer in answers)
    assert [answer.deliberate for answer in answers] == [True, True, False, False, False]
