"""The variables that send an agent to the fake provider, and keep it from any real one."""

import re
from collections.abc import Mapping
from pathlib import Path

from onehead.wire.probing.sign_in import DUMMY_KEY, ROUTE

USUAL_ADDRESSES = {
    "ONEHEAD_URL": "",
    "OPENAI_BASE_URL": "/v1",
    "OPENAI_API_BASE": "/v1",
    "ANTHROPIC_BASE_URL": "",
    "GOOGLE_GEMINI_BASE_URL": "",
    "AZURE_OPENAI_ENDPOINT": "",
}
"""Each variable, with the path that its client expects."""
_ADDRESSES = USUAL_ADDRESSES | {
    "ANTHROPIC_API_BASE": "",
    "ANTHROPIC_API_URL": "",
    "ANTHROPIC_AWS_BASE_URL": "",
    "ANTHROPIC_FOUNDRY_BASE_URL": "/anthropic",
    "ANTHROPIC_GOOGLE_CLOUD_BASE_URL": "",
    "ANTHROPIC_VERTEX_BASE_URL": "/v1",
    "AZURE_API_BASE": "",
    "AZURE_AI_API_BASE": "",
    "GEMINI_API_BASE": "/v1beta",
    "GOOGLE_VERTEX_BASE_URL": "",
    "VERTEXAI_API_BASE": "",
    "DEEPSEEK_API_BASE": "/v1",
    "GROQ_API_BASE": "/v1",
    "GROQ_BASE_URL": "",
    "MISTRAL_API_BASE": "/v1",
    "OPENROUTER_API_BASE": "/v1",
    "XAI_API_BASE": "/v1",
    "ANTHROPIC_BEDROCK_MANTLE_BASE_URL": "/anthropic",
    "AWS_BEDROCK_BASE_URL": "/v1",
    # Bedrock's own API is not served, and its clients must not reach the real one instead.
    "ANTHROPIC_BEDROCK_BASE_URL": "",
    "AWS_BEDROCK_RUNTIME_ENDPOINT": "",
    "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": "",
    # Where Azure's clients ask for a token.
    "IDENTITY_ENDPOINT": ROUTE,
}
_OTHER_ADDRESSES = re.compile(
    r"(.*_)?(OPENAI|ANTHROPIC|CLAUDE|GEMINI|VERTEX(AI)?|BEDROCK|OPENROUTER|GROQ|MISTRAL|COHERE"
    r"|DEEPSEEK|XAI|TOGETHER|FIREWORKS|LITELLM|LLM)_(.*_)?(BASE_URL|API_BASE|API_URL|ENDPOINT)",
    re.IGNORECASE,
)
_ORIGIN = re.compile(r"^https?://[^/]*")
_KEYS = (
    "OPENAI_API_KEY",
    "ANTHROPIC_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "AZURE_OPENAI_API_KEY",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "IDENTITY_HEADER",
)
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
    r"|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY)|(ANTHROPIC|OPENAI)_CUSTOM_HEADERS|AWS_PROFILE"
    r"|ANTHROPIC_FOUNDRY_RESOURCE|IDENTITY_SERVER_THUMBPRINT|AZURE_(CLIENT_(SECRET|CERTIFICATE_PATH)"
    r"|FEDERATED_TOKEN_FILE|USERNAME|PASSWORD)",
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
    "METADATA_SERVER_DETECTION": "none",
    "AZURE_TOKEN_CREDENTIALS": "ManagedIdentityCredential",
}


def agent_environment(
    inherited: Mapping[str, str], url: str, credentials: Path | None = None
) -> dict[str, str]:
    def harmless(name: str, value: str) -> str:
        if _OTHER_ADDRESSES.fullmatch(name):
            return _ORIGIN.sub(url, value)
        return DUMMY_KEY if value and _OTHER_KEYS.fullmatch(name) else value

    return {
        # With both OpenAI's and Azure's variables set, `openai.chat` would refuse to choose.
        "OPENAI_API_TYPE": "openai",
        **{k: harmless(k, v) for k, v in inherited.items() if not _DIVERSIONS.fullmatch(k)},
        **dict.fromkeys(_KEYS, DUMMY_KEY),
        **{name: url + path for name, path in _ADDRESSES.items()},
        **({"GOOGLE_APPLICATION_CREDENTIALS": str(credentials)} if credentials else {}),
        **_QUIET,
        # Without any proxy variable, clients on macOS and Windows take the system's proxy.
        **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1,localhost"),
        # What an agent has buffered is lost when it is killed.
        "PYTHONUNBUFFERED": "1",
    }
