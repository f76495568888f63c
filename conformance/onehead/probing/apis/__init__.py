"""The APIs that the fake provider speaks. A new one is a file here and a line in the table."""

from onehead.probing.apis.anthropic import Anthropic
from onehead.probing.apis.base import Api
from onehead.probing.apis.chat import Chat
from onehead.probing.apis.gemini import Gemini
from onehead.probing.apis.responses import Responses

APIS: tuple[type[Api], ...] = (Chat, Responses, Anthropic, Gemini)
