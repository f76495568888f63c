"""Benchmarks report ratios. None fails on a time, which would make CI flaky."""

FIGURES = {}


def pytest_runtest_teardown(item):
    benchmark = getattr(item, "funcargs", {}).get("benchmark")
    if benchmark is not None and benchmark.extra_info:
        FIGURES[item.name] = benchmark.extra_info


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("figures")
    for name, figures in FIGURES.items():
        terminalreporter.line(f"{name}: {', '.join(f'{k} {v}' for k, v in figures.items())}")
