"""Write example.csv: three simulated support agents that all have a pass@1 of exactly 60%."""

import csv
from pathlib import Path

import numpy as np
from scipy.special import betaincinv

TASKS, TRIALS, MEAN = 100, 12, 0.6
TOPICS = ("billing", "delivery", "login", "refund")
AGENTS = {
    "moderate spread (simulated)": (6, 4),
    "one shared rate (simulated)": None,
    "polarised (simulated)": (0.6, 0.4),
}


def simulate() -> list[tuple[str, str, str, int, int]]:
    rng = np.random.default_rng(0)
    ease = (rng.permutation(TASKS) + 0.5) / TASKS  # A task that is hard is hard for every agent.
    rows = []
    for agent, shape in AGENTS.items():
        rates = np.full(TASKS, MEAN) if shape is None else betaincinv(*shape, ease)
        passed = np.zeros((TASKS, TRIALS), bool)
        while passed.sum() != round(MEAN * passed.size):
            passed = rng.random(passed.shape) < rates[:, None]
        for (task, trial), outcome in np.ndenumerate(passed):
            topic = TOPICS[task * len(TOPICS) // TASKS]
            rows.append((agent, f"{topic}-{task:02}", topic, trial + 1, int(outcome)))
    return rows


if __name__ == "__main__":
    with Path(__file__).with_name("example.csv").open("w", newline="", encoding="utf-8") as file:
        header = ("model", "task_id", "topic", "trial", "passed")
        csv.writer(file, lineterminator="\n").writerows([header, *simulate()])
