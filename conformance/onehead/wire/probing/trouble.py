"""Says why a conversation gives no verdict, with all that is needed to put it right."""

from collections.abc import Iterator

from onehead.core.errors import nearest
from onehead.core.text import counted
from onehead.wire.probing.attempts import Prober
from onehead.wire.probing.conversation import Situation
from onehead.wire.probing.driver import Performance
from onehead.wire.probing.environment import USUAL_ADDRESSES
from onehead.wire.probing.script import Played
from onehead.wire.probing.sign_in import DUMMY_KEY
from onehead.wire.probing.traffic import Traffic

_LAST_SENT = {
    Situation.RATE_LIMIT: "a 429",
    Situation.TOOL_STEP: "a tool call",
    Situation.SEVERAL_STEPS: "a further tool call",
    Situation.PARALLEL_CALLS: "parallel tool calls",
    Situation.LONG_LOOP: "a long loop of tool calls",
    Situation.EMPTY_REPLY: "an empty reply",
    Situation.OVERFLOW: "a context overflow",
}


def what_went_wrong(traffic: Traffic) -> str | None:
    """None if every turn was played to its end."""
    script = traffic.script
    if script.tools_not_offered:
        name = script.tools_not_offered[0]
        return f"the agent offers no tool called {name}. {nearest(name, script.seen.offered)}"
    if script.seen.run_together:
        return "the agent sent several turns as one message"
    for turn in (script.current for script in traffic.scripts if script.capped):
        again = turn.repeats > turn.most_requests // 2
        how = "sent the same request again and again" if again else "did not stop"
        return f"the agent {how}: over {turn.most_requests} requests in turn {turn.number}"
    if traffic.unfinished is None:
        return None
    if not traffic.exchanges:
        return "the agent sent no model request to the fake provider"
    finished = sum(turn.ended for turn in traffic.turns)
    where = _where(traffic.unfinished)
    return f"the agent finished {finished} of {counted(len(traffic.turns), 'turn')}: {where}"


def _where(turn: Played) -> str:
    if not turn.begun:
        return f"no request carried turn {turn.number}"
    sent = _LAST_SENT[turn.last_sent] if turn.last_sent else "a reply"
    return f"in turn {turn.number} it did not carry on after {sent}"


def refused(traffic: Traffic) -> Iterator[str]:
    for route, count in traffic.unknown_routes.items():
        yield f"The fake provider does not serve {route} ({counted(count, 'request')})."
    for refusal, count in traffic.refusals.items():
        yield f"The fake provider refused {counted(count, 'request')} to {refusal}."


def explanation(problem: str, performance: Performance, prober: Prober) -> str:
    if performance.traffic.script.tools_not_offered:
        return problem
    ending = _ending(performance, prober.timeout)
    outputs = {"the service": performance.service_output} if performance.service_output else {}
    if performance.listened:
        outputs["the command" if outputs else "the agent"] = performance.output
    return "\n".join(
        [
            problem if performance.listened else "the service never listened on its {port}",
            *([ending] if ending else []),
            *refused(performance.traffic),
            *(_hints(performance, prober.recipe.once_a_turn) if performance.listened else ()),
            "",
            "It was started with:",
            *(f"  {name}={prober.provider.url}{path}" for name, path in USUAL_ADDRESSES.items()),
            f"  OPENAI_API_KEY={DUMMY_KEY}, and the same for other providers' addresses and keys",
            *(line for who, tail in outputs.items() for line in _printed(who, tail.text())),
        ]
    )


def _printed(who: str, output: str) -> list[str]:
    if not output:
        return ["", f"{who.capitalize()} printed nothing."]
    return ["", f"The end of {who}'s output:", *(f"  | {line}" for line in output.split("\n"))]


def _ending(performance: Performance, timeout: float) -> str:
    if performance.service_status is not None:
        return f"The service {_ended(performance.service_status)}."
    who = "The command" if performance.service_output and performance.listened else "It"
    if performance.exit_status is not None:
        return f"{who} {_ended(performance.exit_status)}."
    if performance.stopped == "timeout":
        return f"{who} was still running after {timeout:g} s. --timeout SECONDS allows more a turn."
    return ""


def _ended(status: int) -> str:
    return f"was ended by signal {-status}" if status < 0 else f"exited with {status}"


def _hints(performance: Performance, once_a_turn: bool) -> Iterator[str]:
    traffic = performance.traffic
    script = traffic.script
    turn = script.unfinished
    if not traffic.exchanges and not traffic.refusals:
        yield "It has to take its base URL from one of the variables below, or from {url}."
    if traffic.refusals and script.turns[0] is turn:
        yield "If it resumes an earlier session, keep that in {state}, which starts empty."
    if turn and turn.last_sent is Situation.TOOL_STEP and script.tools:
        yield "If the tool needs particular arguments, give them: --tool 'NAME={\"key\": 1}'."
    elif turn and turn.last_sent is Situation.TOOL_STEP:
        yield "If it cannot bear a call to an unknown tool, name a harmless one with --tool NAME."
    unread = turn and not turn.begun and not (performance.died and traffic.exchanges)
    if fatal := traffic.fatal:
        yield f"It did not get past {fatal.words}, and that is an ordinary reply."
        yield f"If it is meant to stop there, leave that out with --without {fatal.key}."
    elif not once_a_turn and (script.seen.run_together or unread):
        yield "It has to read one turn a line from standard input."
        yield "If it takes one message a run, put {prompt} in the command."
