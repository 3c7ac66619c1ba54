import io
import random

import pytest
from rich.console import Console

from weighbridge.campaign.results import Machine
from weighbridge.report import terminal
from weighbridge.report.comparisons import with_questions
from weighbridge.report.summary import summarise


@pytest.mark.parametrize(("throughput", "change"), [(6, "+50"), (2, "-50")])
def test_one_pair_proves_nothing_and_its_loss_is_stated_as_its_gain_is(invented, throughput, change):
    assert summarise(invented(4, throughput)).answer == (
        "So short a run proves no difference from nova-default, however large: a verdict needs at least 4 "
        f"repetitions. Perhaps by chance, minmax gave {change} % in database throughput and +0 % in web p95 "
        "latency."
    )


def test_case_21_only_whole_pairs_are_compared_and_the_failure_is_listed(invented):
    results = invented(4, 8, 5, 10, 4, 8, 5, None, 4, 8, 2, 4)
    found = summarise(results)
    database = found.comparisons[0]
    assert (database.pairs, database.ratio.value) == (5, pytest.approx(2))
    assert (database.ours.mean, database.ours.worst_vm, database.theirs.worst_vm) == (7.6, 4, 2)
    assert found.problems == ["Trial 8 (minmax) failed: No valid host <b>"]
    assert (found.launches["minmax"].failed_trials, len(results.failed)) == (1, 1)


@pytest.mark.parametrize(
    ("throughputs", "headline"),
    [
        (
            (4, 5, 5, 4, 4, 4.2),
            "No difference from nova-default is detectable: this run could have seen a factor of 2.2 in "
            "database throughput (about 49 repetitions would settle a difference of 10 %).",
        ),
        (
            (4, 8, 5, 9, 4, 8.8),
            "Against nova-default, minmax is better in database throughput at 1.99x (1.51 to 2.64).",
        ),
        (
            (8, 4, 9, 5, 8.8, 4),
            "Against nova-default, minmax is worse in database throughput at 0.50x (0.38 to 0.66).",
        ),
    ],
)
def test_the_answer_says_better_worse_or_what_it_could_have_seen(invented, throughputs, headline):
    assert summarise(invented(*throughputs)).headline.replace("\N{MULTIPLICATION SIGN}", "x") == headline


@pytest.mark.parametrize("effect", [1, 1.3])
def test_intervals_cover_a_known_effect_95_times_in_100(invented, effect):
    results, draw, covered = invented(*[1] * 8), random.Random(0), 0
    for _ in range(1000):
        days = {repetition: draw.lognormvariate(1, 0.5) for repetition in range(1, 5)}
        for trial in results.trials:
            gain = effect if trial.policy == "minmax" else 1
            trial.measurements["database"].throughput = days[trial.repetition] * gain * draw.uniform(0.7, 1.3)
        ratio = next(with_questions(results))[0].ratio
        covered += ratio.low <= effect <= ratio.high
    assert 930 <= covered <= 970


def test_a_large_difference_that_is_not_proved_is_named_after_the_first_sentence(invented):
    found = summarise(invented(5, 5, 5, 5, 1, 4, 5, 5.5, 1, 8, 2, 6))
    assert found.headline.startswith("No difference from nova-default is detectable")
    assert found.answer.endswith("Perhaps by chance, minmax gave +117 % in database throughput.")


def test_case_19_a_policy_whose_requests_fail_fast_does_not_win_on_latency(invented):
    results = invented(4, 4, 4, 4, 4, 4)
    results.trials[1].measurements["web"].p95_ms = None
    results.trials[3].measurements["web"].p95_ms = results.trials[5].measurements["web"].p95_ms = 1
    assert summarise(results).answer.endswith("web p95 latency under minmax (not measured in every pair).")


def test_a_throughput_of_nothing_has_a_difference_but_no_ratio(invented):
    results = invented(4, 1, 4.1, 1, 4.2, 1)
    results.trials[1].measurements["database"].throughput = 0
    found = summarise(results).comparisons[0]
    assert (found.ratio, found.verdict) == (None, "worse")


def test_case_30_a_mixed_lab_is_flagged(invented):
    results = invented(4, 4)
    results.run.hosts["compute1"].virt_type = results.run.hosts["compute2"].virt_type = "kvm"
    assert summarise(results).problems == [
        "Hosts are mixed: KVM guests on compute1, compute2; emulated guests on compute3."
    ]


@pytest.mark.parametrize(
    ("generator_cores", "machine", "flag"),
    [
        (0.95, {}, "web's load generator may have been short of CPU"),
        (0.1, {"busy": 0.99}, "was 99% busy"),
        (0.1, {"others": {"backup": 0.5}}, "other programs used 0.5 cores meanwhile: backup"),
    ],
)
def test_a_trial_that_the_machine_may_have_spoilt_is_flagged(invented, generator_cores, machine, flag):
    results = invented(4, 4)
    results.trials[0].measurements["web"].generator_cores = generator_cores
    results.trials[0].machine = Machine(**{"cores": 2, "busy": 0.5, "stolen": 0, "others": {}} | machine)
    (problem,) = summarise(results).problems
    assert flag in problem


def test_half_a_run_compares_nothing(invented):
    found = summarise(invented(4))
    assert "compares nothing" in found.answer
    assert found.problems == ["Only 1 of 2 trials have run."]


def test_a_trial_that_was_cut_short_has_not_run(invented):
    results = invented(4, 4)
    results.trials[1].status = "interrupted"
    found = summarise(results)
    assert (found.coverage.done, found.problems[0]) == (1, "Only 1 of 2 trials have run.")


def test_trials_with_one_problem_share_a_line(invented):
    results = invented(4, 4, 4, None)
    results.trials[0].warnings = results.trials[1].warnings = ["it was slow"]
    assert summarise(results).problems == [
        "Trial 4 (minmax) failed: No valid host <b>",
        "Each of trials 1 (nova-default), 2 (minmax): it was slow",
    ]


def test_the_terminal_table_shows_missing_figures_failures_and_names_as_they_are(invented):
    console = Console(file=io.StringIO(), width=100)
    console.print(terminal.table(invented(4, None, web_name="[/web]", web_p95_ms=None)))
    lines = [" ".join(line.split()) for line in console.file.getvalue().splitlines()]
    assert "Measured on emulated guests" in lines
    assert "database nova-default compute1 4.00 500 2 of 122" in lines
    assert "[/web] nova-default compute2 100 missing 2 of 122" in lines
    assert "database minmax none failed" in lines


def test_a_trifle_in_a_figure_that_judges_nothing_is_not_called_better(invented):
    found = summarise(invented(100, 101, 100.1, 101.2, 100, 101.1, 99.9, 101))
    verdicts = {each.metric: each.verdict for each in found.comparisons if each.vm == "database"}
    assert verdicts == {"throughput": "better", "p95_ms": "no difference to speak of"}
