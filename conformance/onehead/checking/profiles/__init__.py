"""Every profile, by the name that --profile takes."""

from onehead.checking.profiles.ai_sdk import AiSdk
from onehead.checking.profiles.anthropic import Anthropic
from onehead.checking.profiles.base import Profile
from onehead.checking.profiles.exact import Exact
from onehead.checking.profiles.gemini import Gemini
from onehead.checking.profiles.openai import OpenAI
from onehead.checking.profiles.responses import Responses
from onehead.core.errors import CouldNotCheck, nearest

__all__ = ["PROFILES", "Profile", "profile_named"]

PROFILES: dict[str, Profile] = {
    profile.name: profile
    for profile in (Exact(), OpenAI(), Anthropic(), Gemini(), Responses(), AiSdk())
}


def profile_named(name: str) -> Profile:
    if name not in PROFILES:
        raise CouldNotCheck(f"there is no profile {name}. {nearest(name, PROFILES)}")
    return PROFILES[name]
