"""The variables that send an agent to the fake provider, and keep it from any real one."""

import re
from collections.abc import Mapping

DUMMY_KEY = "onehead-dummy-key"

_BASE_URLS = {
    "ONEHEAD_URL": "",
    "OPENAI_BASE_URL": "/v1",
    "OPENAI_API_BASE": "/v1",
    "ANTHROPIC_BASE_URL": "",
    "ANTHROPIC_API_BASE": "",
    "ANTHROPIC_API_URL": "",
    "GOOGLE_GEMINI_BASE_URL": "",
    "GEMINI_API_BASE": "/v1beta",
    "AZURE_OPENAI_ENDPOINT": "",
}
_KEYS = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY")
_OTHER_KEYS = re.compile(
    r"(.*_)?API_?(KEY|TOKEN)S?(_.*)?"
    r"|(.*_)?(OPENAI|ANTHROPIC|CLAUDE|CODEX|GEMINI|GOOGLE|VERTEX|AZURE|AWS|BEDROCK|OPENROUTER|GROQ"
    r"|MISTRAL|COHERE|DEEPSEEK|XAI|COPILOT|LITELLM|LANGFUSE|LOGFIRE|HF|HUGGING_?FACE|LLM)"
    r"_(.*_)?(KEY|KEY_ID|TOKEN|SECRET)(_BEDROCK)?",
    re.IGNORECASE,
)
# Proxies, and what would make a client pass over the base URL or sign in by other means.
_DIVERSIONS = re.compile(
    r"(.*_)?PROXY|NODE_USE_ENV_PROXY|GOOGLE_GENAI_USE_\w+|GOOGLE_APPLICATION_CREDENTIALS"
    r"|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY)|(ANTHROPIC|OPENAI)_CUSTOM_HEADERS|AWS_PROFILE",
    re.IGNORECASE,
)
_QUIET = {
    "DO_NOT_TRACK": "1",
    "OTEL_SDK_DISABLED": "true",
    "LANGSMITH_TRACING": "false",
    "LANGSMITH_TRACING_V2": "false",
    "LANGCHAIN_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "LANGFUSE_TRACING_ENABLED": "false",
    "LOGFIRE_SEND_TO_LOGFIRE": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "AGNO_TELEMETRY": "false",
    "HAYSTACK_TELEMETRY_ENABLED": "False",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "MASTRA_TELEMETRY_DISABLED": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "ANONYMIZED_TELEMETRY": "false",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "PI_OFFLINE": "1",
    "PI_SKIP_VERSION_CHECK": "1",
    "PI_TELEMETRY": "0",
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_GCE_CHECK": "true",
}


def base_urls(url: str) -> dict[str, str]:
    return {name: url + suffix for name, suffix in _BASE_URLS.items()}


def agent_environment(inherited: Mapping[str, str], url: str) -> dict[str, str]:
    kept = {
        name: DUMMY_KEY if value and _OTHER_KEYS.fullmatch(name) else value
        for name, value in inherited.items()
        if not _DIVERSIONS.fullmatch(name)
    }
    return {
        **kept,
        **dict.fromkeys(_KEYS, DUMMY_KEY),
        **base_urls(url),
        **_QUIET,
        # Without any proxy variable, clients on macOS and Windows take the system's proxy.
        **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1,localhost"),
        # What an agent has buffered is lost when it is killed.
        "PYTHONUNBUFFERED": "1",
    }
