"""Checks that no column which a recipe leaves unused could change the counts.

The sample only spares the work on columns that it already rules out.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from passk.ingest.recipes.counting import Count
from passk.ingest.recipes.sample import Column, chosen, names_of
from passk.ingest.vocabulary import marks
from passk.model.declared import hint
from passk.model.reading import Doubt
from passk.store import profiles
from passk.store.counting import VARIES
from passk.store.profiles import Levels, Spread
from passk.store.tables import JOINER
from passk.store.values import Reader
from passk.text.words import listed, quoted

MOST_TRIES = 100
MOST_TRIALS = 1024
"""A number that varies may count tries up to the first, and a constant trials up to this."""
_TRIES = " could count its trials" + hint("tries_column")
_GRADE = " could be a second grade, unlike the outcome" + hint("pass_if", "error_if")
_LABEL = " grades only some trials, as reference labels do" + hint("label_column", "ignore_column")


def no_unused_column_matters(count: Count) -> Iterator[Doubt]:
    """Yield at most one doubt for each column."""
    unused = count.proposal.unused
    grades = [] if count.recipe.counts else list(filter(_may_be_a_grade, unused))
    sizes = names_of(_possible_sizes(count))
    outcome = chosen(count.layout.sample, count.recipe.outcome_column[:1] if grades else ())
    found = {
        own.column: own
        for own in _levels(count, [*grades, *chosen(count.layout.sample, sizes), *outcome])
    }
    of_outcome = found.get(outcome[0].name) if outcome else None

    doubts = {
        name: Doubt("tries", f"Each task has one row, and {quoted(name)}" + _TRIES, (name,))
        for name in sizes
        if name in found and _could_count_trials(found[name])
    }
    echoes = set()
    for own in (found[c.name] for c in grades if c.name in found and _is_grade(found[c.name])):
        if _could_be_labels(own, count):
            doubts.setdefault(
                own.column, Doubt("label", quoted(own.column) + _LABEL, (own.column,))
            )
        elif count.query.one_trial_per_row and _agrees(own):
            echoes.add(own.column)
        elif _could_decide(own, of_outcome, count):
            doubts.setdefault(
                own.column, Doubt("grade", quoted(own.column) + _GRADE, (own.column,))
            )
    doubts |= {doubt.columns[0]: doubt for doubt in (*_rival_tasks(count), *_needless_agent(count))}
    yield from doubts.values()
    if count.most_rows > 1 or count.counted.repeats_slots:
        yield from _systems(
            count, [c.name for c in unused if c.name not in doubts and c.name not in echoes]
        )


def _possible_sizes(count: Count) -> list[Column]:
    """Where each task has one row, even a trial's number may count the tries before it."""
    if not count.query.one_trial_per_row or count.most_rows != 1:
        return []
    numbers = () if count.layout.given.trial_column else count.recipe.trial_column
    varying = [c for c in chosen(count.layout.sample, numbers) if len(c.values) > 1]
    in_paths = {name for own in count.layout.constants.values() for name in own}
    return [
        c for c in (*count.proposal.unused, *varying) if c.name not in in_paths and _may_count(c)
    ]


def _may_be_a_grade(column: Column) -> bool:
    some = False
    for cell, _ in Counter(filter(None, column.cells)).most_common(20):
        if (level := marks.level(cell)) is not None and not 0 <= level <= 1:
            return False
        some |= level is not None
    return some or not column.values


def _may_count(column: Column) -> bool:
    whole = (
        column.holds_whole_numbers
        and 0 <= min(column.numbers) <= max(column.numbers) <= MOST_TRIALS
    )
    return (
        whole
        or not column.values
        or any(cell[0] == "[" or "/" in cell[:4] for cell in column.values)
    )


def _levels(count: Count, columns: Sequence[Column]) -> list[Levels]:
    if not columns:
        return []
    usual = Counter(cell for column in columns[:64] for cell in column.written if len(cell) < 12)
    number = Reader(
        marks.level,
        [cell for cell, _ in usual.most_common()],
        lambda value: f"if(isfinite({value}), {value}, NULL)",
    )
    return profiles.levels(count.query, names_of(columns), count.owner, number)


def _is_grade(own: Levels) -> bool:
    """Most cells are a yes, a no or a number from 0 to 1, and not all are the same."""
    varies = own.least < own.most or (own.blank and own.whole)
    return 2 * own.numeric > own.filled and own.least >= 0 and own.most <= 1 and varies


def _could_be_labels(own: Levels, count: Count) -> bool:
    """Passes and failures are marked in some rows only. Labels that all agree count too."""
    both = own.whole and own.least < own.most
    sparse = own.blank and 2 * own.numeric <= count.total("trials") - count.total("errors")
    return count.query.one_trial_per_row and both and sparse


def _agrees(own: Levels) -> bool:
    """Say whether a column repeats the outcome, or is a score of which the outcome is a cut."""
    if own.least == 1 and own.blank_in_pass:  # A flag that is written only when it is set.
        return False
    return (
        own.least_in_pass == 1 > own.most_in_failure
    ) or 0 < own.most_in_failure < own.least_in_pass


def _could_decide(own: Levels, outcome: Levels | None, count: Count) -> bool:
    """A column that holds still within each task or file, while the outcome moves, describes it."""
    if not count.query.one_trial_per_row:
        return own.whole or own.lists > 0
    describes_task = not own.varies_in_task and outcome and outcome.varies_in_task
    describes_file = not own.varies_in_file and outcome and outcome.varies_in_file
    return not (describes_task or describes_file)


def _could_count_trials(own: Levels) -> bool:
    if own.lists:
        return own.longest > 1 and (own.shortest == own.longest or 2 * own.numeric > own.filled)
    most = MOST_TRIALS if own.least == own.most else MOST_TRIES
    counts = own.numeric == own.filled and own.whole and own.least >= 0 and 1 < own.most <= most
    return counts or own.shares == own.filled


def _rival_tasks(count: Count) -> Iterator[Doubt]:
    """Another column that could name the task must group the rows in the same way."""
    one_row_each = count.most_rows == 1
    for name in count.proposal.rivals:
        for tally in count.tallies:
            values = [value for value in tally.attributes.get(name, ()) if value]
            if VARIES in values or (one_row_each and 1 < len(set(values)) <= len(values) / 2):
                task = listed(map(quoted, count.recipe.task_column))
                text = f"{task} and {quoted(name)} could each name the task" + hint("task_column")
                yield Doubt("task", text, (name,))
                break


def _needless_agent(count: Count) -> Iterator[Doubt]:
    """An agent that varies only between a model's tasks would cut its run into pieces."""
    if not count.proposal.agent:
        return
    runs: Counter[tuple[object, ...]] = Counter()
    tasks: Counter[tuple[object, ...]] = Counter()
    for (owner, system, benchmark), own in count.by_run.items():
        model = owner, system.rpartition(JOINER)[2], benchmark
        runs[model] += 1
        tasks.update({(model, task) for tally in own for task in tally.tasks})
    if max(runs.values()) > 1 == max(tasks.values()):
        agent = count.proposal.agent
        text = f"{listed(map(quoted, agent))} varies only between a model's tasks" + hint(
            "model_column"
        )
        yield Doubt("agent", text, agent)


def _systems(count: Count, columns: Sequence[str]) -> Iterator[Doubt]:
    """Some of the tasks decide about the columns that are plain cases. The rest are read whole."""
    constant = profiles.constant_attributes(count.query, count.counted, count.owner)
    if not (columns := [name for name in columns if name not in constant]):
        return
    numbered = bool(count.recipe.trial_column)
    many = len(count.per_task("rows")) > profiles.TASKS_SAMPLED
    found = profiles.spreads(count.query, count.counted, columns, count.owner, sampled=many)
    unsure = {own.column for own in found if _is_near_the_line(own, numbered=numbered)}
    if not numbered:
        unsure |= set(columns) - {own.column for own in found if 2 * own.varying > own.tasks}
    if whole := [name for name in columns if many and name in unsure]:
        found = [own for own in found if own.column not in unsure]
        found += profiles.spreads(count.query, count.counted, whole, count.owner, sampled=False)
    doubted = list(
        dict.fromkeys(s.column for s in found if _could_name_systems(s, numbered=numbered))
    )
    examples = profiles.examples(count.query, doubted) if doubted else {}
    for name in doubted:
        values = listed(map(quoted, sorted(examples[name])))
        text = f"{quoted(name)} could tell systems apart: {values}" + hint(
            "model_column", "ignore_column"
        )
        yield Doubt("system", text, (name,), tuple(examples[name]))


def _could_name_systems(own: Spread, *, numbered: bool, lean: float = 0) -> bool:
    """Two values each come in most tasks. With no trial numbers, it need only vary and repeat."""
    if numbered:
        return own.shared > (1 / 2 + lean) * own.tasks
    repeats = max(own.commonest, own.repeating)
    return repeats > (1 / 2 + lean) * own.varying or (
        3 * own.shared_by_varying > (1 + 3 * lean) * own.varying
    )


def _is_near_the_line(own: Spread, *, numbered: bool) -> bool:
    """Whether other tasks might have given the other answer. The slack is 4 standard errors."""
    return len({_could_name_systems(own, numbered=numbered, lean=by) for by in (-0.14, 0.14)}) > 1
