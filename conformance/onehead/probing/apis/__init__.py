"""The APIs that the fake provider speaks. A new one is a file here and a line in the table."""

from onehead.probing.apis.anthropic import AnthropicApi
from onehead.probing.apis.base import Api
from onehead.probing.apis.chat import ChatApi
from onehead.probing.apis.gemini import GeminiApi
from onehead.probing.apis.responses import ResponsesApi

APIS: tuple[type[Api], ...] = (ChatApi, ResponsesApi, AnthropicApi, GeminiApi)
