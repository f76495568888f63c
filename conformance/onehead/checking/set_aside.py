"""Keeps track of the cases that the glue or the adapter would not take."""

from onehead.checking.call import Call
from onehead.checking.case import Case
from onehead.checking.traits import TraitReader
from onehead.checking.values import content_text, role_of
from onehead.core.errors import CouldNotCheck
from onehead.core.text import counted, visible


class SetAside:
    def __init__(self) -> None:
        self.cases: list[Case] = []
        self.first_reason = ""
        self._judged: list[Case] = []
        self._judged_a_chat = False

    def add(self, call: Call) -> None:
        if call.answer.declined is not None:
            self.cases.append(call.case)
            self.first_reason = self.first_reason or call.answer.declined
        else:
            self._judged.append(call.case)
            self._judged_a_chat = self._judged_a_chat or _is_a_plain_chat(call)

    def demand_plain_chats(self) -> None:
        """Refusing is no way to pass."""
        if self._judged_a_chat:
            return
        if not self._judged:
            raise CouldNotCheck(f"the target refused every case. The first: {self.first_reason}")
        why = "to_native and from_native lose their messages or texts"
        if self.cases:
            why = (
                f"{counted(len(self.cases), 'case')} were set aside. The first: {self.first_reason}"
            )
        raise CouldNotCheck(
            "no plain text chat of several turns reached the function, so a pass would mean "
            f"nothing: {why}"
        )

    def kinds(self) -> list[str]:
        """The kinds of input that were never judged."""
        never = _kinds(self.cases) - _kinds(self._judged) if self.cases else set()
        return sorted(map(visible, never))


def _is_a_plain_chat(call: Call) -> bool:
    """As the function got it, which is after the glue."""
    if call.is_blank or len(call.given) < 3:
        return False
    texts = {content_text(message) or str(message) for message in call.given[-3:]}
    roles = [role_of(message) for message in call.case.messages[-3:]]
    is_text = all(map(content_text, call.case.messages[-3:]))
    return is_text and len(texts) == 3 and roles[0] == roles[2] == "user" != roles[1]


def _kinds(cases: list[Case]) -> set[str]:
    reader, kinds = TraitReader(), set()
    for case in cases:
        traits = reader(case)
        kinds |= {f"{traits.block_class} blocks", *(f"blocks with {t}" for t in traits.block)}
        for trait in traits.history:
            kinds.add(f"{trait[5:]} messages" if trait.startswith("role ") else trait)
    return kinds
