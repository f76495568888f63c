"""A function of another shape than the one asked for gets the flags to use, and no verdict."""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from typing import NoReturn

from onehead.checking.case import ORDINARY_BLOCK, Case
from onehead.checking.profiles import PROFILES, Profile
from onehead.checking.reading.call import Call
from onehead.checking.reading.contract import Contract
from onehead.checking.reading.front import SYSTEM_ROLES
from onehead.checking.reading.transcript import transcript
from onehead.checking.runner import Runner
from onehead.checking.targets.base import Mode
from onehead.checking.values import role_of, same, text_of
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Json

_SHAPES = {
    "block": "takes (messages, block)",
    "factory": "takes the block, and gives a function of the messages",
    "no_block": "takes the messages alone",
    "inline_block": "takes the instructions among the messages",
}
_MODES: dict[str, Mode] = {"block": "block", "factory": "factory"}
# OpenAI's comes last, since its reader also takes Anthropic's blocks.
_FORMATS = ("anthropic", "gemini", "converse", "responses", "openai")


class OtherMode(CouldNotCheck):
    def __init__(self, why: str, flags: dict[str, Json]) -> None:
        self.why = why
        self.flags = flags
        """The options to check it with."""
        given = (f"{name}={value!r}" for name, value in flags.items() if value)
        super().__init__(f"{why} Check it with {', '.join(given)}.")


def demand_a_fit(first: Call, runner: Runner, *, has_a_profile: bool) -> None:
    """`first` is the plain chat with the ordinary block."""
    target, answer = runner.target, first.answer
    if answer.is_fatal or (answer.declined is not None and (has_a_profile or answer.stopped)):
        return
    if target.input_only and not (answer.error or answer.misfit):
        return
    mode = target.mode
    try:
        _Fitting(runner, has_a_profile).refuse_unless_it_fits(first)
    finally:
        target.mode = mode
    if answer.misfit:
        raise CouldNotCheck(answer.misfit)


class _Fitting:
    def __init__(self, runner: Runner, has_a_profile: bool) -> None:
        self._runner, self._contract, self._has_a_profile = runner, runner.contract, has_a_profile
        self._asked = (
            "inline_block" if runner.contract.inline else runner.target.mode.replace("-", "_")
        )

    @cached_property
    def _profiles(self) -> list[Profile]:
        """The one asked for, and then by how many of the source's words are theirs alone."""
        words = self._runner.instance().source().get("words", ())
        owners = ([each for each in PROFILES.values() if each.spells(word)] for word in words)
        votes = Counter(some[0] for some in owners if len(some) == 1)
        others = sorted(PROFILES.values(), key=lambda profile: -votes[profile])
        return list(dict.fromkeys([self._runner.profile, *others]))

    def refuse_unless_it_fits(self, first: Call) -> None:
        contract, target = self._contract, self._runner.target
        if _has_a_head(first) and (self._has_a_profile or not _wants_a_profile(first)):
            if self._format_of(self._asked, contract.profile) != (
                contract.returns or contract.profile.name
            ):
                self._refuse_a_converter(self._asked)
            return
        takes_one = target.facts.get("takes_one", False)
        others = ["block", "factory", "no_block"] if takes_one else ["block", "factory"]
        for shape in dict.fromkeys([self._asked, *(() if target.language == "other" else others)]):
            self._refuse_a_converter(shape)
            for profile in self._profiles[1:] if shape == self._asked else self._profiles:
                call = self._call(shape, profile, profile.plain_messages)
                heads = call.front[:1] if _has_a_head(call) else []
                if heads and not profile.shape_faults(heads[0], call.block or ""):
                    self._refuse(shape, profile)
        if target.language != "other":
            self._refuse_swapped_arguments()
        if takes_one and self._asked in _MODES:
            self._refuse_one_without_a_head()

    def _refuse_a_converter(self, shape: str) -> None:
        """Plain chats look alike in most formats, so a tool step tells what goes in and out."""
        for profile in self._profiles:
            returns = self._format_of(shape, profile)
            if returns is None or returns == profile.name:
                if returns and profile is self._contract.profile and self._has_a_profile:
                    return
                continue
            # JavaScript drops an argument too many, so the call that was asked for went through.
            if shape == "block" and self._runner.target.facts.get("takes_one"):
                call = self._call(shape, profile, profile.plain_messages, returns)
                shape = shape if _has_a_head(call) else "no_block"
            if shape == "no_block" and profile.leading_roles:
                call = self._call(shape, profile, profile.plain_messages, returns)
                shape = shape if _has_a_head(call) or self._asked == shape else "inline_block"
            asked = self._asked, self._contract.profile, self._contract.returns
            if (shape, profile, returns) == asked:
                return
            self._refuse(shape, profile, returns)

    def _refuse_swapped_arguments(self) -> None:
        for profile in self._profiles:
            self._runner.target.mode = "block-first"
            answer = self._runner.instance().call(Case(profile.plain_messages, ORDINARY_BLOCK))
            result = profile.read(answer.result) or []
            if ORDINARY_BLOCK in text_of(result[:1]) and same(result[1:], profile.plain_messages):
                raise CouldNotCheck(
                    "the function takes (block, messages). It must take (messages, block)."
                )

    def _refuse_one_without_a_head(self) -> None:
        profile = self._contract.profile if self._has_a_profile else PROFILES["openai"]
        call = self._call("no_block", profile, profile.plain_messages)
        if call.answer.trouble or call.answer.declined is not None:
            return
        if self._runner.target.input_only:
            self._refuse("no_block", self._contract.profile)
        if call.returned and profile.leading_roles:
            self._refuse("inline_block", profile)
        why = f"the function {_SHAPES['no_block']}, and "
        if call.returned:
            flags = {"profile": profile.name, "no_block": True, "ignore": ("one-head",)}
            raise OtherMode(f"{why}adds no instructions.", {"factory": None, **flags})
        flags = {"no_block": True, "factory": None, "only": ("no-mutation",)}
        raise OtherMode(f"{why}does not return {profile.results}.", flags)

    def _format_of(self, shape: str, profile: Profile) -> str | None:
        """The format in which a tool step comes back."""
        history = profile.history([profile.plain_messages, profile.tool_step(0, ["ok"])])
        call = self._call(shape, profile, history)
        if call.returned and same(call.kept, call.history) and not self._contract.returns:
            return profile.name
        for name in _FORMATS:
            messages = replace(call.contract, returns=name).read(call.answer.result) or []
            if {"call", "result"} <= {unit.sort for unit in transcript(messages, name)}:
                return name
        return None

    def _call(
        self, shape: str, profile: Profile, history: list[Json], returns: str | None = None
    ) -> Call:
        runner = self._runner
        runner.target.mode = _MODES.get(shape, "no-block")
        contract = Contract(profile, shape != "no_block", shape == "inline_block", returns)
        return runner.under(contract).call(Case(history, ORDINARY_BLOCK))

    def _refuse(self, shape: str, profile: Profile, returns: str | None = None) -> NoReturn:
        lead, said = ("", []) if shape == self._asked else ("wrong signature: ", [_SHAPES[shape]])
        if returns:
            said.append(f"converts the format {profile.name} to {returns}")
        elif profile is not self._contract.profile:
            said.append(f"deals in the forms of the {profile.name} profile")
        why = f"{lead}the function {', and '.join(said)}."
        if not (returns or self._has_a_profile or profile.name == "exact"):
            why += " If it is given another format, name that one instead."
        flags = {name: shape == name or None for name in _SHAPES if name != "block"}
        raise OtherMode(why, {"profile": profile.name, "returns": returns, **flags})


def _has_a_head(call: Call) -> bool:
    """Whether the result is made of messages, and one of them has the block."""
    if not call.result or not all(isinstance(message, dict) for message in call.result):
        return False
    return call.block is not None and any(call.block in text_of(m) for m in call.result)


def _wants_a_profile(first: Call) -> bool:
    """Without --profile, a function is held to the reference's very bytes."""
    return bool(first.contract.returns) or any(role_of(m) in SYSTEM_ROLES for m in first.front)
