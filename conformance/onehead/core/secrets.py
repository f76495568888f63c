"""One target's secrets, which no pattern would find. They are hidden before anything is cut."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, TypeVar

from onehead.core.masking import HIDDEN, is_no_word, is_secret, kind_of_name, mask, mask_json
from onehead.core.model import Json

_Value = TypeVar("_Value")
_SHORTEST_PASSWORD = 6


@dataclass
class Secrets:
    shown_as: dict[str, str] = field(default_factory=dict)

    def add(self, text: str) -> None:
        self.shown_as[text] = HIDDEN

    def add_variables(self, variables: Mapping[str, str]) -> None:
        """Those that a target sets or loads. A password is hidden there even if it is a word."""
        for name, value in variables.items():
            is_a_password = kind_of_name(name) == "secret" and len(value) >= _SHORTEST_PASSWORD
            is_a_key = is_secret(name, value) and is_no_word(value)
            if (is_a_password or is_a_key) and name not in ("PWD", "OLDPWD"):
                self.add(value)

    def add_made_up(self, text: str, pattern: str) -> None:
        """A text of ours may look like a key. To hide it would hide what a target did to it."""
        if mask(text) != text and mask(pattern) == pattern:
            self.shown_as[text] = f"<a match for {pattern}>"

    def are_in(self, value: Json) -> bool:
        return HIDDEN in str(mask_json(self.hidden_in(value)))

    def hidden_in(self, value: _Value) -> _Value:
        """A copy, at every depth, but for the fields that a dataclass leaves out of its repr."""
        return self._hidden_in(value) if self.shown_as else value

    def _hidden_in(self, value: Any) -> Any:
        if isinstance(value, str):
            for text in sorted(self.shown_as, key=len, reverse=True):
                value = value.replace(text, self.shown_as[text])
        elif isinstance(value, dict):
            return {self._hidden_in(key): self._hidden_in(item) for key, item in value.items()}
        elif isinstance(value, list | tuple):
            return getattr(value, "_make", type(value))(map(self._hidden_in, value))
        elif is_dataclass(value) and not isinstance(value, type):
            shown = (row.name for row in fields(value) if row.repr and row.init)
            return replace(value, **{key: self._hidden_in(getattr(value, key)) for key in shown})
        return value
