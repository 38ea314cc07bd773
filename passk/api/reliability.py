"""How reliable is each run, and what do its users meet?"""

from dataclasses import replace
from typing import TYPE_CHECKING

from passk.api.asking import analysis_of, question
from passk.api.reading import Data, dataset, one_run
from passk.api.summarizing import all_notes, as_now, each_run, notes_of
from passk.model.analysis import Analysis
from passk.model.declared import hint
from passk.model.errors import PasskError
from passk.model.run import Run
from passk.model.settings import ATTEMPTS, Settings
from passk.results.count_table import count_records
from passk.results.history.latest import ODD_LATEST
from passk.results.reliability import calculator
from passk.results.reliability import safety as safety_case
from passk.results.reliability.calculator import Calculation
from passk.results.reliability.safety import Safety
from passk.results.reliability.unevenness import Spread, spread
from passk.results.reliability.user_risk import Mix, UserRisk, Users, user_risk
from passk.results.selection import notes_for

if TYPE_CHECKING:
    import pandas as pd


def counts(data: Data) -> "pd.DataFrame":
    """Count each task's trials.

    Args:
        data: Paths, a pandas frame, or what `load` returned.

    Returns:
        A frame with the trials (n) and passes (c) of each model, benchmark and task. It loads back.

    Example:
        >>> int(passk.counts("data/example.csv").n.sum())
        3600
    """
    import pandas as pd  # Slow to import, and the command line never needs it.

    return pd.DataFrame(count_records(dataset(data).runs))


@question
def users(data: Data, settings: Settings) -> Users:
    """Estimate the chance that a user meets a failure in a month.

    Args:
        data: Paths, a pandas frame, or what `load` returned.

    Returns:
        A result with one entry in `runs` for each run, with `same_task` and `different_tasks`.

    Example:
        >>> passk.users("data/example.csv", repeats=8, target=0.95).runs[0].verdict
        'missed'
    """
    if not (repeats := settings.repeats or settings.one_k):
        raise PasskError("Say how often a user repeats a task in a month" + hint("repeats"))
    mix: Mix | None = settings.mix[0] if settings.mix else None
    if settings.mix[1:]:
        mix = settings.mix[0], settings.mix[1]
    now = as_now(data, settings)

    def risk(run: Run, analysis: Analysis) -> UserRisk:
        return user_risk(
            run,
            repeats,
            target=settings.target,
            mix=mix,
            users=settings.users,
            analysis=analysis,
            odd_latest=any(note.code == ODD_LATEST for note in notes_for(now.data.notes, run)),
        )

    risks = each_run(now, settings, risk)
    return Users(scope=settings.scope, runs=risks, notes=all_notes(now.data, risks))


@question
def safety(data: "Data | None", settings: Settings, *, failure: float | None = None) -> Safety:
    """Compound the chance that one attempt fails over many independent attempts.

    Args:
        data: Paths, a pandas frame, or what `load` returned. Leave it out to assume `failure`.
        failure: An assumed chance that one attempt fails.

    Returns:
        A result with `per_attempt`, `failure` over the volume, and a `verdict` on the target.

    Example:
        >>> round(passk.safety(volume=1000, failure=0.001).failure.value, 2)
        0.63
    """
    volume, target = settings.volume, settings.target
    if data is None and failure is not None and 0 <= failure <= 1:
        return safety_case.safety(failure, volume, target=target, analysis=analysis_of(settings))
    if data is None or failure is not None:
        raise PasskError("Give either results, or an assumed failure chance from 0 to 1.")
    loaded, run = one_run(data, settings)
    analysis = analysis_of(settings, [run], loaded)
    result = safety_case.safety(run, volume, target=target, analysis=analysis)
    return replace(result, notes=notes_of(loaded, analysis, run))


@question
def heterogeneity(data: Data, settings: Settings) -> Spread:
    """Measure how much tasks differ in their pass rates, beyond the luck of few trials.

    Args:
        data: Paths, a pandas frame, or what `load` returned.

    Returns:
        A result with the `icc` and the split of the variance. Its methods `difficulty`,
        `beta_fit` and `self_check` make further checks.

    Example:
        >>> passk.heterogeneity("data/example.csv", model="polarised (simulated)").icc.low > 0.3
        True
    """
    analysis = analysis_of(settings)
    loaded, run = one_run(data, settings)
    return replace(spread(run, analysis), notes=notes_of(loaded, analysis, run))


def calculate(
    *,
    k: int,
    rate: float | None = None,
    icc: float | None = None,
    n: int | None = None,
    c: int | None = None,
) -> Calculation:
    """Apply the formulas to a pass rate, or to one task's counts, with no data.

    Args:
        k: The number of attempts.
        rate: The pass rate of one attempt, or with `icc` its mean over tasks.
        icc: How much tasks differ, from 0 (all alike) to 1 (each always or never passes).
        n: One task's trials, in place of a rate.
        c: That task's passes.

    Returns:
        A result with both metrics at k in `at_k`, and their curves.

    Example:
        >>> passk.calculate(k=2, rate=0.5).at_k.pass_hat_k
        0.25
    """
    k, n = ATTEMPTS(k, "k"), None if n is None else ATTEMPTS(n, "n")
    if rate is None and n is not None and c is not None and c >= 0:
        return calculator.one_task(n, c, k)
    if rate is None or not (0 <= rate <= 1 and 0 <= (icc or 0) <= 1):
        raise PasskError("Give a rate, and perhaps an icc, from 0 to 1; or else n and c.")
    return calculator.one_rate(rate, k) if icc is None else calculator.mean_and_spread(rate, icc, k)
