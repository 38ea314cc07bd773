"""How to ask, as well as how to read. A page, the memo, Save and a command all get one of these."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self, get_args

from passk.model import declared
from passk.model.declared import FRACTION, Range, hint, one_of, option, whole
from passk.model.errors import PasskError
from passk.model.keywords import Kind, MetricKey, Use
from passk.model.limits import MAX_K, MAX_VOLUME
from passk.model.options import ReadOptions
from passk.text.words import quoted

ATTEMPTS = whole(MAX_K)
_CHANCE = Range(0, 1, "a share between 0 and 1, such as 0.95", "()")
_RATE = Range(0, 1, "a share from 0 to below 1, such as 0.05", "[)")
_PART = Range(0, 1, "a share above 0 and up to 1, such as 0.2", "(]")
AMOUNT = Range(0, 1e15, "a number from 0 up")
POSITIVE = Range(0, 1e15, "a number above 0", "(]")
SHAPE = Range(1e-6, 1e6, "two positive numbers")
LEAD = Range(-1, 1, "between -1 and 1, such as -0.1", "()")


class Price(NamedTuple):
    model: str
    cost: float

    def __str__(self) -> str:
        return f"{self.model}={self.cost:.12g}"


def _items(value: Any) -> list[Any]:
    if isinstance(value, str):
        return value.split(",")
    return list(value) if isinstance(value, Iterable) else [value]


def _ks(value: Any, flag: str) -> tuple[int, ...]:
    return tuple(sorted({ATTEMPTS(item, flag) for item in _items(value)}))


def _beta(value: Any, flag: str) -> tuple[float, ...]:
    if len(items := _items(value)) != 2:
        raise PasskError(flag + f" takes two numbers with a comma between; it is {quoted(value)}.")
    return tuple(SHAPE(item, flag) for item in items)


def _mix(value: Any, flag: str) -> tuple[int, ...]:
    if len(items := _items(value)) not in (1, 2):
        raise PasskError(flag + f" takes one or two whole numbers; it is {quoted(value)}.")
    return tuple(ATTEMPTS(item, flag) for item in items)


def _prices(value: Any, flag: str) -> tuple[Price, ...]:
    pairs = dict(declared.pairs(value, flag))
    if "" in pairs:
        raise PasskError(
            flag + f" takes MODEL=COST, such as small=0.02; it is {quoted(pairs[''])}."
        )
    return tuple(Price(model, AMOUNT(cost, flag)) for model, cost in pairs.items())


def _trial_cost(value: Any, flag: str) -> Any:
    price = replace(POSITIVE, wanted='a number above 0, or "logged"')
    return value if value == "logged" else price(value, flag)


def _lead(value: Any, flag: str) -> float:
    if not (found := LEAD(value, flag)):
        raise PasskError(flag + " must not be 0.")
    return float(found)


def _names(value: Any, flag: str) -> tuple[str, ...]:
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(declared.name(item, flag) for item in (value if several else [value]))


def _side(value: Any, flag: str) -> Any:
    """In the library, a side may also be data."""
    return str(value) if isinstance(value, int | float) else value


def _switch(help: str, label: str = "", *, default: bool = False) -> Any:
    return option(help, "", declared.switch, default, label=label)


def _choice(help: str, kind: Any, default: str | None = None, label: str = "") -> Any:
    return option(help, "|".join(get_args(kind)), one_of(*get_args(kind)), default, label=label)


def _patterns(help: str, label: str) -> Any:
    return option(help, "PATTERN", _names, (), repeatable=True, label=label)


@dataclass(frozen=True, kw_only=True)
class Settings(ReadOptions):
    """Each field is an option. One with a label has a control in the dashboard."""

    k: tuple[int, ...] = option("Attempts at each task.", "K", _ks, (), label="k")
    at: int | None = option("The k of the verdict. Default: the largest k.", "K", ATTEMPTS)
    scope: Literal["population", "suite"] = _choice(
        "Intervals for tasks like these (population), or these exact tasks (suite).",
        Literal["population", "suite"],
        "population",
        "These exact tasks only",
    )
    metric: MetricKey | None = _choice(
        "All k succeed (the default), at least one does, or at least M do.",
        MetricKey,
        None,
        "Metric",
    )
    at_least: int | None = option(
        "Add the chance that at least M of k attempts pass.",
        "M",
        ATTEMPTS,
        label="Passes needed, of k",
    )
    false_pass: float = option(
        "How often the grader passes a trial that really failed.",
        "RATE",
        _RATE,
        0,
        label="Grader passes bad work, %",
    )
    false_fail: float = option(
        "How often the grader fails a trial that really passed.",
        "RATE",
        _RATE,
        0,
        label="Grader fails good work, %",
    )
    pool_labels: bool = _switch(
        "Take the grader to err alike everywhere, so that all labels serve every model and slice.",
        "Labels serve every model",
    )

    model: str | None = option("Keep one model.", "NAME", declared.name)
    baseline: Any = option("A model's name, or a file or folder with one model.", "SIDE", _side)
    candidate: Any = option("The same, for the side that is judged.", "SIDE", _side)
    change: str | None = option(
        "Compare a history's steady stretches before and after the change at this snapshot.",
        "LABEL",
        declared.name,
    )
    all_snapshots: bool = _switch(
        "Use all of a history, not its latest steady stretch.", "All snapshots"
    )

    floor: float | None = option("The metric must be above this, such as 0.5.", "SHARE", _CHANCE)
    history: str | None = option("Saved runs that give the baseline of PATH.", "DIR")
    accepted: str | None = option(
        "Start the history's baseline at this snapshot.", "LABEL", declared.name
    )
    margin: float | None = option(
        "The drop from the baseline that is allowed.", "DROP", _RATE, label="Drop allowed, points"
    )
    each_task: bool = _switch(
        "Also fail if any one task got worse beyond chance.", "No task may get worse"
    )
    must_pass: tuple[str, ...] = _patterns(
        "Tasks that must pass every trial. * matches any text.", "Required tasks"
    )
    must_pass_rate: float | None = option(
        "Or this share of their trials, such as 0.66 for 2 of 3.",
        "RATE",
        _PART,
        label="Their least pass rate, %",
    )
    quarantine: tuple[str, ...] = _patterns(
        "Tasks to show, but never block on. * matches any text.", "Quarantined tasks"
    )
    shared_only: bool = _switch(
        "Judge only the tasks that ran, for a planned subset.", "Only the tasks that both ran"
    )
    trials: int | None = option(
        "The trials that each task should have.", "N", ATTEMPTS, label="Trials per task"
    )
    looks: int = option(
        "Stay valid if you add trials and ask up to N times.", "N", whole(1000), 1, label="Looks"
    )
    allow_inconclusive: bool = _switch("Exit 0 if sampling noise is the only doubt.")

    use: Use = _choice(
        "Customer-facing work is judged by pass^k, verified work by pass@k, and a safety rule by"
        " the chance of no failure at all.",
        Use,
        "customer",
        "Use",
    )
    target: float | None = option(
        "The chance of success to be shown, such as the share of users who see no failure.",
        "SHARE",
        _CHANCE,
        label="Target, %",
    )
    volume: int = option(
        "Attempts over which a safety rule must hold.",
        "N",
        whole(MAX_VOLUME),
        1000,
        label="Attempts",
    )
    show_arguments: bool = _switch("Put an example's tool calls under each behaviour in the memo.")
    repeats: int | None = option(
        "How often a user repeats a task in a month. Default: k.", "N", ATTEMPTS
    )
    mix: tuple[int, ...] = option(
        "Also show a month of D tasks, R times each. Without R, they share the repeats.",
        "D,R",
        _mix,
        (),
        label="Different tasks in the month",
    )
    users: int = option("How many users there are.", "N", whole(MAX_VOLUME), 1000, label="Users")

    prices: tuple[Price, ...] = option(
        "The cost of one trial, in place of the logged costs.",
        "MODEL=COST",
        _prices,
        (),
        repeatable=True,
        label="Prices",
    )
    checker_false_pass: float = option(
        "How often the checker that ends the retries accepts a wrong answer.",
        "RATE",
        FRACTION,
        0,
        label="Wrong answers accepted, %",
    )

    budget: float | None = option(
        "What you can spend, by default in trials.", "AMOUNT", POSITIVE, label="Budget"
    )
    precision: float | None = option(
        "Half the interval's width, as a share of the estimate.", "SHARE", _PART, label="Margin, %"
    )
    detect: float | None = option(
        "A second model's lead to detect; negative for a drop.",
        "LEAD",
        _lead,
        label="Lead, points",
    )
    stop_early: bool = _switch(
        "Stop each task early in the schedule, to save trials.", "Stop each task early"
    )
    new_tasks: bool = _switch("Whether the plan may add tasks.", "I can add tasks", default=True)
    trial_cost: float | Literal["logged"] = option(
        "The cost of one trial, or the log's own.",
        "COST|logged",
        _trial_cost,
        1,
        label="Cost of a trial",
    )
    task_cost: float = option(
        "The cost of one new task.", "COST", AMOUNT, 0, label="Cost of a new task"
    )
    beta: tuple[float, ...] = option(
        "Assume that task pass rates follow Beta(A, B). Small values mean uneven tasks.",
        "A,B",
        _beta,
        (),
        label="Assume the pass rates",
    )
    tasks: int | None = option(
        "The tasks that the plan must have in all.", "N", whole(10**7), label="Tasks"
    )

    by: str | None = option(
        "A column that slices the tasks.",
        "COLUMN",
        lambda value, flag: "" if value is False else declared.text(value, flag),
    )
    task: str | None = option("Show this task's trials.", "ID", declared.name)
    search: str = option("List tasks with this in the name.", "TEXT", default="")
    kind: Kind | None = _choice("List tasks of this kind.", Kind)
    cause: str | None = option("List tasks that failed with this cause.", "CAUSE")
    limit: int | None = option("Tasks to list, or trials to read in full.", "N", whole(10**9, 0))
    count: int = option("How many trials to label.", "N", whole(10_000), 100)

    by_hand: frozenset[str] = field(default=frozenset(), compare=False)
    """The options that were given for this one question, and did not come from a file."""

    @property
    def one_k(self) -> int | None:
        """The k of a question that takes only one."""
        if self.k[1:]:
            raise PasskError(f"This takes one k, and {len(self.k)} are given" + hint("k"))
        return self.k[0] if self.k else None

    @property
    def planned_trials(self) -> int | None:
        """What a gate expects. Two stretches of a history differ in length, and lack nothing."""
        return self.trials or (1 if self.change else None)

    def needed_k(self) -> int:
        if (k := self.one_k) is None:
            raise PasskError("Say how many attempts each task gets" + hint("k"))
        return k

    def without(self, *names: str, because: str = "") -> Self:
        """Reset options. With a reason why they cannot apply, one given by hand is an error."""
        if because and declared.changed(self).keys() & self.by_hand & {*names}:
            raise PasskError(because)
        return replace(self, **{name: getattr(Settings, name) for name in names})


ASKING = tuple(name for name in declared.declarations(Settings) if not hasattr(ReadOptions, name))
"""The options that say how to ask. The others say how to read."""
