import io

import pytest
from rich.console import Console

from weighbridge.report import terminal
from weighbridge.report.summary import summarise


@pytest.mark.parametrize(("throughput", "ratio"), [(6, "1.50"), (2, "0.50")])
def test_the_answer_states_a_loss_as_it_does_a_gain(invented, throughput, ratio):
    assert summarise(invented(4, throughput)).answer.replace("\N{MULTIPLICATION SIGN}", "x") == (
        f"Against nova-default, minmax gave {ratio}x the database throughput and 1.00x the web throughput, "
        "but so short a run proves no difference either way."
    )


def test_only_whole_pairs_are_compared_and_the_failure_is_listed(invented):
    found = summarise(invented(4, 8, None, 400, 4, 12))
    database, web = found.comparisons
    assert (database.pairs, database.throughput_ratio) == (2, 2.5)
    assert web.p95_ratio is None
    assert found.problems == ["Trial 3 (nova-default) failed: No valid host <b>"]


def test_half_a_run_compares_nothing(invented):
    found = summarise(invented(4))
    assert "compares nothing" in found.answer
    assert found.problems == ["Only 1 of 2 trials have run."]


def test_the_terminal_table_shows_missing_figures_failures_and_names_as_they_are(invented):
    console = Console(file=io.StringIO(), width=100)
    console.print(terminal.table(invented(4, None, web_name="[/web]")))
    lines = [" ".join(line.split()) for line in console.file.getvalue().splitlines()]
    assert "Measured on emulated guests" in lines
    assert "database nova-default compute1 4.00 500 2 of 122" in lines
    assert "[/web] nova-default compute2 100 missing 2 of 122" in lines
    assert "database minmax none failed" in lines
