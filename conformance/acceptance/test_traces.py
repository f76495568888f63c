"""A trace from the real instrumentation packages gets the findings of the wire recording."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import pytest

from onehead.wire.auditing.audit import examine_paths

AGENT = Path(__file__).with_name("traced_agent.py")
COMMON = [
    "openai==3.76.1",
    "opentelemetry-sdk==1.46.1",
    "opentelemetry-exporter-otlp-proto-common==1.46.2",
]
OTEL, INFERENCE = "opentelemetry.instrumentation.", "openinference.instrumentation."
CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
FAULTS = {
    "none": set(),
    "clock in the head": {"stable-head"},
    "clock appended": {"no-append"},
    "tools reordered": {"stable-tools"},
    "head lost": {"head-survives"},
}


class Tracer(NamedTuple):
    packages: tuple[str, ...]
    instrumentors: dict[str, str]
    """For each API of traced_agent.py."""
    settings: dict[str, str]


OPENTELEMETRY = Tracer(
    (
        "anthropic==2.25.0",
        "google-genai==2.34.0",
        "opentelemetry-instrumentation-genai-openai==1.3b0",
        "opentelemetry-instrumentation-genai-anthropic==1.3b0",
        "opentelemetry-instrumentation-google-genai==1.3b0",
    ),
    {
        **dict.fromkeys(("Chat", "Responses"), f"{OTEL}genai.openai:OpenAIInstrumentor"),
        "Anthropic": f"{OTEL}genai.anthropic:AnthropicInstrumentor",
        "Gemini": f"{OTEL}google_genai:GoogleGenAiSdkInstrumentor",
    },
    {CAPTURE: "span_and_event", "OTEL_SEMCONV_STABILITY_OPT_IN": "gen_ai_latest_experimental"},
)
OPENAI_ALONE = OPENTELEMETRY._replace(instrumentors={"Chat": OPENTELEMETRY.instrumentors["Chat"]})
TRACERS = {
    "OpenTelemetry": OPENTELEMETRY,
    "OpenInference": Tracer(
        (
            "anthropic==2.25.0",
            "openinference-instrumentation-openai==0.1.81",
            "openinference-instrumentation-anthropic==3.1.0",
        ),
        {
            **dict.fromkeys(
                ("Chat", "Responses", "Chain"), f"{INFERENCE}openai:OpenAIInstrumentor"
            ),
            "Anthropic": f"{INFERENCE}anthropic:AnthropicInstrumentor",
        },
        {"OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT": "10000"},
    ),
    "OpenLLMetry": Tracer(
        ("opentelemetry-instrumentation-openai==0.62.4",),
        dict.fromkeys(("Chat", "Responses"), f"{OTEL}openai:OpenAIInstrumentor"),
        {},
    ),
    "OpenLLMetry, indexed": Tracer(
        ("opentelemetry-instrumentation-openai==0.40.14", "wrapt<2"),
        {"Chat": f"{OTEL}openai:OpenAIInstrumentor"},
        {"OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT": "10000"},
    ),
}


@pytest.fixture(scope="module")
def python_with(tmp_path_factory):
    def install(packages):
        folder = tmp_path_factory.mktemp("tracer")
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
        subprocess.run([*uv, "pip", "install", "--python", folder, *COMMON, *packages], check=True)
        return folder / ("Scripts" if os.name == "nt" else "bin") / "python"

    # The provider's fixture points the environment at itself, so the packages come first.
    return {tracer.packages: install(tracer.packages) for tracer in TRACERS.values()}


@pytest.fixture
def start(python_with, onehead_provider, tmp_path):
    """Starts the agent, and gives a function that has it talk: its trace, and the wire's log."""

    def start_agent(tracer):
        command = [python_with[tracer.packages], AGENT, *set(tracer.instrumentors.values())]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        # The provider's fixture turns telemetry off. These spans only go to a file.
        variables = os.environ | {"OTEL_SDK_DISABLED": "false"} | tracer.settings
        agent = stack.enter_context(subprocess.Popen(command, env=variables, **pipes))
        return lambda api, fault: talk(agent, api, fault)

    def talk(agent, api, fault):
        trace, wire = tmp_path / "trace" / "log", tmp_path / "wire" / "log"
        trace.parent.mkdir(exist_ok=True)
        turns = onehead_provider.turns(tools=["get_weather"], without=["pause"])[:3]
        job = {"api": api, "fault": fault, "url": onehead_provider.url, "turns": turns}
        print(json.dumps({**job, "out": str(trace)}), file=agent.stdin, flush=True)
        assert agent.stdout.readline() == "done\n"
        onehead_provider.report(record=wire)
        # Only a probe knows the turns.
        calls = [json.loads(line) | {"turn": None} for line in wire.read_text().splitlines()]
        wire.write_text("\n".join(map(json.dumps, calls)))
        return examine_paths([trace]), examine_paths([wire])

    with ExitStack() as stack:
        yield start_agent


def gist(examination):
    found = [(f.cause, f.severity, f.count, f.request) for f in examination.findings]
    tokens = [bar.input_tokens for strip in examination.strips for bar in strip.bars]
    return found, examination.cases, examination.checked, tokens, examination.warnings


@pytest.mark.parametrize("name", TRACERS)
def test_a_trace_gets_the_findings_of_the_wire(start, name):
    talk = start(TRACERS[name])
    for api in TRACERS[name].instrumentors:
        # What is appended to a chain stays on the server, which is sound.
        for fault in [each for each in FAULTS if (api, each) != ("Chain", "clock appended")]:
            trace, wire = talk(api, fault)
            failed = {f.cause.requirement for f in wire.findings if f.severity == "fail"}
            assert (failed, wire.errors, trace.errors) == (FAULTS[fault], [], []), (api, fault)
            assert gist(trace) == gist(wire), (api, fault)


def test_what_a_trace_loses_is_said_and_not_judged(start):
    trace, wire = start(OPENAI_ALONE)("Chain", "none")
    assert (trace.cases, trace.findings) == (wire.cases, [])
    assert any("previous_response_id" in note for note in trace.notes)


def test_spans_without_content_name_the_setting_that_turns_it_on(start):
    trace, wire = start(OPENAI_ALONE._replace(settings={}))("Chat", "none")
    [error] = trace.errors
    assert f"holds {wire.cases} model calls that were not read" in error
    assert f"{CAPTURE}=span_only" in error
