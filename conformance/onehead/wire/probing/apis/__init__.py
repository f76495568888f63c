"""The APIs that the fake provider speaks. A new one is a file here and a line in the table."""

from onehead.wire.probing.apis.anthropic import AnthropicApi
from onehead.wire.probing.apis.base import Api
from onehead.wire.probing.apis.chat import ChatApi
from onehead.wire.probing.apis.gemini import GeminiApi
from onehead.wire.probing.apis.responses import ResponsesApi

APIS: tuple[type[Api], ...] = (ChatApi, ResponsesApi, AnthropicApi, GeminiApi)
