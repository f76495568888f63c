"""A whole check of a plain callable, with no process and no guard, for tests that need many."""

import orjson

from onehead.checking.engine import examine_target
from onehead.checking.running.search import Search
from onehead.checking.targets.answer import Answer
from onehead.checking.targets.base import Target
from onehead.core.model import no_progress
from onehead.core.options import Options


class Direct(Target):
    language, restarts = "python", 0

    def __init__(self, function, options):
        super().__init__(options)
        self._function = function

    def start(self, setting=None, *, for_repeats=False):
        return self

    def call(self, case, timeout=None):
        messages = orjson.loads(orjson.dumps(case.messages))
        try:
            result = self._function(*[messages, case.block][: 1 + (self.mode != "no-block")])
        except NotImplementedError:
            return Answer(declined="it is not for such input")
        return Answer(orjson.loads(orjson.dumps(result)), messages, same_list=False)

    def source(self):
        return {}

    def refresh(self):
        pass


def examined(function, *, seed=0, examples=30, entries=(), **options):
    options = Options.of(options)
    target = Direct(function, options)
    return examine_target(target, options, entries, no_progress, Search(seed, examples))


def faults(function, **options):
    """Each new failure, as `rule/kind`."""
    examination = examined(function, **options)
    assert examination.errors == []
    return {
        "/".join(f.cause[:2]) for f in examination.findings if not f.known and f.severity == "fail"
    }
