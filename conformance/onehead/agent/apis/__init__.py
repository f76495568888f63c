"""The APIs that the fake provider speaks. A new one is a file here and a line in the table."""

from onehead.agent.apis.anthropic import Anthropic
from onehead.agent.apis.base import Api
from onehead.agent.apis.chat import Chat
from onehead.agent.apis.gemini import Gemini
from onehead.agent.apis.responses import Responses

APIS: tuple[type[Api], ...] = (Chat, Responses, Anthropic, Gemini)
