"""Counts the cases that were not judged, and says when too many were for a pass to mean much."""

from onehead.checking.case import Case
from onehead.checking.reading.call import Call
from onehead.checking.reading.transcript import transcript
from onehead.checking.values import content_of, content_text, role_of, sort_of_part, text_of
from onehead.core.text import visible
from onehead_reference import is_blank

_GLUE_RAISED = "the glue raised"


class SetAside:
    def __init__(self, profile: str) -> None:
        self._profile = profile
        self.cases: list[Case] = []
        """Declined by the glue or the adapter, or too large."""
        self.first_reason = ""
        self.kept_from_a_store: list[str] = []
        """Why each case that holds a constant was left out."""
        self.raised = 0
        self._judged: list[Case] = []
        self._answered: list[Case] = []
        """Those of the judged on which the function did not raise."""
        self._plain_chats: list[str] = []
        """For each, why it was not judged, or nothing if it was."""
        self._accidents: list[tuple[Case, str]] = []
        """Where the glue raised."""

    def decline(self, case: Case, reason: str, *, is_a_plain_chat: bool) -> None:
        self.cases.append(case)
        self.first_reason = self.first_reason or reason
        if is_a_plain_chat:
            self._plain_chats.append(reason)
        if reason.startswith(_GLUE_RAISED):
            self._accidents.append((case, reason))

    def add(self, call: Call, *, is_a_plain_chat: bool) -> None:
        answer = call.answer
        if answer.kept_from_a_store:
            self.kept_from_a_store.append(answer.declined or "")
        elif answer.declined is not None:
            self.decline(call.case, answer.declined, is_a_plain_chat=is_a_plain_chat)
        else:
            self._judged.append(call.case)
            self._answered += [] if answer.trouble else [call.case]
            self.raised += answer.trouble == "raised"
            self._plain_chats += [_why_it_says_nothing(call)] if is_a_plain_chat else []

    def doubt(self) -> str:
        """Why a pass would mean nothing, if it would. Refusing is no way to pass."""
        reasons = list(filter(None, self._plain_chats))
        if 2 * len(reasons) > len(self._plain_chats):
            return (
                f"{len(reasons)} of {len(self._plain_chats)} plain text chats were not judged, so "
                f"a pass would mean nothing. The first: {reasons[0]}"
            )
        reasons = [reason for case, reason in self._accidents if self._has_a_tool_step(case)]
        # A few rare forms of step may get through glue that fails on the usual one.
        if reasons and len(reasons) > 9 * sum(map(self._has_a_tool_step, self._judged)):
            return (
                f"tool steps were not judged, since {reasons[0]}\nMend the glue. If your code "
                "never sees a tool step, return false for those from accepts."
            )
        return ""

    def judged_a_tool_step(self) -> bool:
        return any(map(self._has_a_tool_step, self._answered))

    def _has_a_tool_step(self, case: Case) -> bool:
        sorts = {unit.sort for unit in transcript(case.messages[:9], self._profile)}
        return {"call", "result"} <= sorts

    def kinds(self) -> list[str]:
        """The kinds of input that were never judged."""
        never = _kinds(self.cases) - _kinds(self._judged) if self.cases else set()
        return sorted(map(visible, never))


def _why_it_says_nothing(call: Call) -> str:
    if call.answer.trouble:
        return f"the function {call.answer.trouble}:\n{call.answer.error}"
    texts = [content_text(message) or "" for message in call.case.messages]
    said = "".join(map(text_of, call.history))
    if len(call.history) < len(texts) or not all(text in said for text in texts):
        return "to_native and from_native lose its messages or texts"
    return ""


def _kinds(cases: list[Case]) -> set[str]:
    kinds = set()
    for block in {case.block for case in cases}:
        blank = "null" if block is None else "whitespace" if block else "empty"
        kinds.add(f"{blank if is_blank(block) else 'text'} blocks")
    for messages in {id(case.messages): case.messages for case in cases}.values():
        for message in messages[:60]:
            if isinstance(message, dict):
                kinds.add(f"{role_of(message) or message.get('type', 'other')} messages")
            if isinstance(parts := content_of(message), list):
                kinds.update(f"{sort_of_part(part)} parts" for part in parts)
    return kinds
