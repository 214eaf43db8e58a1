"""Runs what a study still lacks."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from analysis.comparisons.budget import Splits
from analysis.comparisons.contest import Contest
from analysis.comparisons.methods import ABLATIONS, METHODS
from analysis.comparisons.study import Run, Study
from plugtagger.backbone import Backbone
from plugtagger.errors import PlugTaggerError
from plugtagger.hardware import describe_hardware
from plugtagger.precision import training_precision


def complete(
    study: Study,
    backbone: Backbone,
    splits_of: Callable[[str], Splits],
    *,
    tasks: Sequence[str],
    methods: Sequence[str],
    rates: Sequence[float] = (),
) -> Iterator[Run]:
    """Adds the runs one by one. Rates are searched on the first task, and kept for the others."""
    contest_of = cache(lambda task: Contest(backbone, splits_of(task), study.budget))
    for task in tasks:
        for method in methods:
            wanted = rates or _rates(study, tasks[0], task, method)
            for rate in wanted:
                tried = study.tried(task, method)
                if rate not in [run.rate for run in tried]:
                    if any(run.dev_f1 is None for run in tried):
                        raise PlugTaggerError(
                            f"{method} has had its one rate on {task}, with no dev score to hold "
                            "another against. Search under another --out."
                        )
                    choosing = bool(tried) or len(wanted) > 1
                    run = _run(contest_of(task), backbone, tried, task, method, rate, choosing)
                    study.runs.append(run)
                    yield run
        contest_of.cache_clear()


def _rates(study: Study, first_task: str, task: str, method: str) -> Sequence[float]:
    searched = "layers" if method in ABLATIONS else method
    best = study.best(first_task, searched)
    if (task, method) == (first_task, searched):
        return METHODS[method].rates
    return [best.rate if best else METHODS[searched].rates[0]]


def _run(
    contest: Contest,
    backbone: Backbone,
    rivals: list[Run],
    task: str,
    method: str,
    rate: float,
    choosing: bool,
) -> Run:
    began = time.monotonic()
    trained = contest.train(method, rate)
    seconds = round(time.monotonic() - began, 1)
    dev_f1 = trained.f1(contest.splits.dev) if choosing else None
    leads = all((dev_f1 or 0) > (rival.dev_f1 or 0) for rival in rivals)
    return Run(
        task=task,
        method=method,
        rate=rate,
        parameters=trained.parameter_count,
        seconds=seconds,
        dev_f1=dev_f1,
        test_f1=trained.f1(contest.splits.test) if leads else None,
        hardware=describe_hardware(backbone.device),
        precision=training_precision(backbone.device),
    )
