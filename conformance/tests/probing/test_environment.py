import pytest

from agent_runs import probe, tiny
from onehead.wire.probing.environment import agent_environment
from onehead.wire.probing.sign_in import DUMMY_KEY

URL = "http://127.0.0.1:1"


@pytest.mark.parametrize(
    "name",
    [
        "OPENAI_API_KEY",
        "OPENAI_ADMIN_KEY",
        "AZURE_OPENAI_AD_TOKEN",
        "ANTHROPIC_AUTH_TOKEN",
        "CLAUDE_CODE_OAUTH_TOKEN",
        "GOOGLE_GENERATIVE_AI_API_KEY",
        "AWS_ACCESS_KEY_ID",
        "AWS_SECRET_ACCESS_KEY",
        "AWS_SESSION_TOKEN",
        "AWS_BEARER_TOKEN_BEDROCK",
        "HF_TOKEN",
        "REPLICATE_API_TOKEN",
        "SOME_NEW_PROVIDER_API_KEY",
        "openai_api_key",
    ],
)
def test_a_key_is_replaced(name):
    environment = agent_environment({name: "real"}, URL)
    assert environment[name] == DUMMY_KEY
    assert "real" not in environment.values()


@pytest.mark.parametrize(
    "name", ["HTTP_PROXY", "https_proxy", "ALL_PROXY", "GOOGLE_GENAI_USE_VERTEXAI"]
)
def test_a_diversion_is_removed(name):
    assert name not in agent_environment({name: "1"}, URL)


@pytest.mark.parametrize("name", ["PATH", "HOME", "OPENAI_MODEL", "LLM_MAX_TOKENS", "GOPROXY"])
def test_the_rest_is_left_alone(name):
    assert agent_environment({name: "mine"}, URL)[name] == "mine"


@pytest.mark.parametrize(
    "name",
    [
        "ANTHROPIC_BEDROCK_BASE_URL",
        "ANTHROPIC_FOUNDRY_BASE_URL",
        "ANTHROPIC_VERTEX_BASE_URL",
        "GOOGLE_VERTEX_BASE_URL",
        "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
        "AZURE_OPENAI_BASE_URL",
        "MY_LLM_ENDPOINT",
    ],
)
def test_no_providers_address_is_left_as_it_was(name):
    assert agent_environment({name: "https://real.invalid/v1"}, URL)[name].startswith(URL)


def test_our_values_win():
    theirs = {"OPENAI_API_BASE": "elsewhere", "LANGSMITH_TRACING": "true", "NO_PROXY": ""}
    environment = agent_environment(theirs, URL)
    assert [environment[name] for name in theirs] == [f"{URL}/v1", "false", "127.0.0.1,localhost"]


def test_a_proxy_does_not_divert_an_agent(monkeypatch):
    monkeypatch.setenv("http_proxy", "unusable://")
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.delenv("NO_PROXY", raising=False)
    probe(tiny()).assert_passed()
