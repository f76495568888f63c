"""A function of another shape than the one asked for gets the flags to use, and no verdict."""

from typing import NoReturn

from onehead.checking.call import Call
from onehead.checking.case import ORDINARY_BLOCK, Answer, Case
from onehead.checking.profiles import PROFILES, Profile
from onehead.checking.runner import Runner
from onehead.checking.targets.base import Mode
from onehead.checking.values import same, text_of
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Json

_MODES: tuple[Mode, ...] = ("block", "factory", "block-first", "no-block")
_SHAPES = {
    "block": "takes (messages, block)",
    "factory": "takes the block, and gives a function of the messages",
    "no-block": "takes the messages alone",
}


class OtherMode(CouldNotCheck):
    def __init__(self, why: str, flags: dict[str, Json]) -> None:
        self.why = why
        self.flags = flags
        """The options to check it with."""
        given = (f"{name}={value!r}" for name, value in flags.items() if value)
        super().__init__(f"{why} Check it with {', '.join(given)}.")


def demand_a_fit(first: Call, runner: Runner) -> None:
    """`first` is the plain conversation with the ordinary block."""
    target = runner.target
    profile, answer, asked = first.profile, first.answer, target.mode
    if answer.declined is not None or answer.is_fatal:
        return
    if target.input_only and not (answer.error or answer.misfit):
        return
    if _head_in(answer, profile, asked) is not None:
        return
    modes = [asked, *(mode for mode in _MODES if mode != asked and target.language != "other")]
    takes_one = target.facts.get("takes_one", False)
    try:
        for mode in modes:
            if mode != "no-block" or asked == mode or takes_one:
                _try_profiles(runner, mode, profile, asked)
        if takes_one and asked != "no-block":
            _without_a_head(runner, profile)
    finally:
        target.mode = asked
    if answer.misfit:
        raise CouldNotCheck(answer.misfit)


def _try_profiles(runner: Runner, mode: Mode, chosen: Profile, asked: Mode) -> None:
    others = [profile for profile in PROFILES.values() if profile is not chosen]
    for profile in others if mode == asked else [chosen, *others]:
        answer = _call(runner, mode, profile)
        if mode == "block-first":
            result = profile.read(answer.result) or []
            if ORDINARY_BLOCK in text_of(result[:1]) and same(result[1:], profile.plain_messages):
                raise CouldNotCheck(
                    "the function takes (block, messages). It must take (messages, block)."
                )
            continue
        head = _head_in(answer, profile, mode)
        if head is None or profile.shape_faults(head, ORDINARY_BLOCK):
            continue
        said = [_SHAPES[mode]] if mode != asked else []
        said += [f"deals in the forms of the {profile.name} profile"] * (profile is not chosen)
        lead = "wrong signature: " * (mode != asked)
        _refuse(f"{lead}the function {', and '.join(said)}.", mode, profile)


def _without_a_head(runner: Runner, profile: Profile) -> None:
    answer = _call(runner, "no-block", profile)
    if answer.trouble is None and (
        runner.target.input_only or profile.read(answer.result) is not None
    ):
        _refuse(f"wrong signature: the function {_SHAPES['no-block']}.", "no-block", profile)
    if answer.trouble is None:
        why = f"the function {_SHAPES['no-block']}, and does not return {profile.results}."
        raise OtherMode(why, {"no_block": True, "factory": None, "only": ("no-mutation",)})


def _call(runner: Runner, mode: Mode, profile: Profile) -> Answer:
    runner.target.mode = mode
    return runner.instance().call(
        Case(profile.plain_messages, None if mode == "no-block" else ORDINARY_BLOCK)
    )


def _head_in(answer: Answer, profile: Profile, mode: Mode) -> Json | None:
    """The first message that was added, if the result is made of messages and has the block."""
    result = profile.read(answer.result)
    if not result or not all(isinstance(message, dict) for message in result):
        return None
    given = profile.plain_messages if answer.given is None else answer.given
    if mode == "no-block":
        return result[0] if len(result) > len(given) and not same(result[:1], given) else None
    return next((message for message in result if ORDINARY_BLOCK in text_of(message)), None)


def _refuse(why: str, mode: Mode, profile: Profile) -> NoReturn:
    flags = {"no_block": mode == "no-block" or None, "factory": mode == "factory" or None}
    raise OtherMode(why, {"profile": profile.name, **flags})
