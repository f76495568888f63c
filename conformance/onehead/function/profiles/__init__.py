"""Every profile, by the name that --profile takes."""

from onehead.errors import CouldNotCheck, nearest
from onehead.function.profiles.base import Profile
from onehead.function.profiles.exact import Exact
from onehead.function.profiles.openai import OpenAI

__all__ = ["PROFILES", "Profile", "profile_named"]

PROFILES: dict[str, Profile] = {profile.name: profile for profile in (Exact(), OpenAI())}


def profile_named(name: str) -> Profile:
    if name not in PROFILES:
        raise CouldNotCheck(f"there is no profile {name}. {nearest(name, PROFILES)}")
    return PROFILES[name]
