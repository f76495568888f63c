"""Every profile, by the name that --profile takes."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module

from onehead.checking.profiles.base import Profile
from onehead.core.errors import CouldNotCheck, nearest

__all__ = ["PROFILES", "Profile", "profile_named"]

_CLASSES = {
    "exact": "Exact",
    "openai": "OpenAI",
    "anthropic": "Anthropic",
    "gemini": "Gemini",
    "responses": "Responses",
    "ai-sdk": "AiSdk",
}


@cache
def profile_named(name: str) -> Profile:
    if name not in _CLASSES:
        raise CouldNotCheck(f"there is no profile {name}. {nearest(name, _CLASSES)}")
    module = import_module(f"{__name__}.{name.replace('-', '_')}")
    profile: Profile = getattr(module, _CLASSES[name])()
    return profile


class _Profiles(Mapping[str, Profile]):
    """Each is imported on first use, since most runs need one."""

    def __getitem__(self, name: str) -> Profile:
        if name not in _CLASSES:
            raise KeyError(name)
        return profile_named(name)

    def __iter__(self) -> Iterator[str]:
        return iter(_CLASSES)

    def __len__(self) -> int:
        return len(_CLASSES)


PROFILES = _Profiles()
