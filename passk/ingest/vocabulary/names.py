"""The usual names of columns. Earlier names are preferred."""

import re
import unicodedata
from functools import cache, lru_cache


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


TASK_IDS = words("""
    task_id problem_id question_id instance_id example_id scenario_id test_case_id case_id test_id
    item_id doc_id query_id challenge_id task_idx task_index problem_idx problem_index
    question_idx example_idx task_no task_number qid
""")
TASK_NAMES = words("""
    task task_name problem problem_name scenario scenario_name test_case testcase test_name test
    case case_name question example instance item challenge test_case_name full_name full_title
""")
ROW_IDS = words("sample_id prompt_id id name prompt input idx")
"""These name the task only if no other column does."""
TASK = TASK_IDS + TASK_NAMES + ROW_IDS
TASK_WORDS = words("""
    task test case question problem scenario prompt fixture eval item example instance ticket query
    challenge puzzle exercise id name title key ref slug file target idx index no
""")
"""Parts of the name of a column that may name the task."""
EXPECTED = words("""
    expected expected_answer expected_output expected_result expected_label expected_verdict gold
    gold_answer gold_label ground_truth reference reference_answer correct_answer true_label
""")

MODEL = words("""
    model model_name model_id llm llm_name engine model_name_or_path agent_model target_model
    policy_model gen_ai_request_model
""")
AGENT = words("""
    agent agent_name agent_id system system_name scaffold prompt_variant prompt_version
""")
BENCHMARK = words("""
    benchmark benchmark_name benchmark_id domain domain_name dataset dataset_name suite eval_name
    env env_id
""")
SUBSET = words("split subset category language lang locale subject level service site")
"""Task ids may start again in each of these, as they may in each benchmark."""
TRIAL = words("""
    trial trial_id trial_index trial_idx trial_number trial_num trial_no attempt attempt_id
    attempt_index attempt_idx attempt_number attempt_no repeat repeat_index repetition rep
    replicate rollout rollout_id rollout_index rollout_idx sample_index sample_idx completion_id
    try run_index run_idx run_number run_no
""")
BATCH = words("epoch run run_id seed sample sample_id iteration")
"""These number the trials only where they vary: one value may well cover a whole file."""
UNIQUE_ID = words("""
    uuid trial_uuid trial_id rollout_id trace_id episode_id simulation_id sample_uuid attempt_id
    result_id request_id run_id id
""")

VERDICT = words("""
    passed pass success correct is_correct is_success is_pass is_passed succeeded successful solved
    is_solved resolved is_resolved pass_fail passed_failed did_pass task_success
    score_binarized score_binary binary_score binary_reward
""")
SCORE = words("reward score final_reward final_score accuracy acc exact_match")
RESULT = words("""
    result outcome verdict grade results outcomes rewards scores passes successes grades
    graded_list correctness
""")
STATUS = words("status ok trials attempts runs samples")
"""These hold the outcome only if no other column does."""
OUTCOME = VERDICT + SCORE + RESULT
GRADE_WORDS = words("""
    score scores correct correctness right pass passed passes label grade grades verdict reward
    rewards judge judged success successful solved resolved ok match matches accuracy result outcome
""")
"""Parts of the name of a column that may hold a grade."""
LABEL = words("""
    label reference_label human_label human_grade human_verdict manual_label expert_label gold_label
    true_label labels human annotation
""")
"""These hold the labels in a file of reference labels."""
LABEL_FILE = words("model benchmark task_id trial label")
"""The first columns of the file that `passk label` writes."""
LABELLERS = words("human manual expert annotator annotation reviewer reviewed audit audited")
"""Parts of the name of a column in which a person may have graded trials again."""
TROUBLE = words("error errors errored exception crash crashed timeout timed invalid infra aborted")
"""Parts of the name of a column that may say that a trial has no grade."""
INVERTED = (*TROUBLE, *words("failed fail failure exit returncode rc wrong incorrect"))
"""Parts of the name of a flag in which 0 or false is the pass."""
CACHED = words("cached is_cached cache_hit cache_status from_cache response_cached was_cached")
FULL_MARKS = words("max_score score_max max_reward max_points points_possible out_of")

N = words("""
    n n_trials num_trials trials trial_count total_trials n_samples num_samples n_attempts
    num_attempts n_runs num_runs total_runs total_attempts n_total num_total n_rollouts
    num_rollouts
""")
LOOSE_N = words("attempts runs samples repeats repetitions rollouts total count")
C = words("""
    c n_correct num_correct n_passed num_passed n_pass num_pass n_passes num_passes n_success
    num_success n_successes num_successes pass_count correct_count success_count total_correct
    total_passed passes successes
""")
LOOSE_C = words("passed correct pass success solved")
FAILURES = words("failures fails failed fail n_failed num_failed n_fail fail_count incorrect")
ERRORS = words("errors errored n_errors num_errors error_count n_errored num_errored n_error e")

MESSAGE = words("error error_message error_msg exception error_text failure_message message")
CAUSE = words("""
    cause failure_cause root_cause failure_reason fail_reason failure_mode failure_type
    failure_category failure_class error_type error_category error_class error_kind error_reason
    exception_type reason termination_reason error_code why
""")
CHECKS = words("checks tests assertions check_results test_results")
FAULTS = words("errors failures failed_checks failed_tests failed_assertions violations")
"""These hold a row's checks with their verdicts, and only what went wrong."""
TIME = words("""
    date run_date eval_date test_date day night nightly snapshot build timestamp datetime
    started_at start_time started created_at created run_at run_time time ts completed_at
    finished_at ended_at end_time
""")
"""These give the time only if they hold dates or Unix times."""
PERIOD = words("day night nightly snapshot build")
"""These give the time also if they hold whole numbers."""
FAMILY = words("""
    family task_family family_id family_name cluster cluster_id task_cluster problem_family
    scenario_family
""")
WEIGHT = words("weight task_weight traffic_weight traffic_share traffic")
COST = words("cost cost_usd total_cost total_cost_usd agent_cost usd")
DURATION = {
    **dict.fromkeys(words("duration duration_s duration_sec duration_seconds seconds"), 1.0),
    **dict.fromkeys(words("latency_s latency_seconds elapsed_s elapsed_seconds time_s"), 1.0),
    **dict.fromkeys(words("duration_ms latency_ms elapsed_ms time_ms"), 0.001),
}
"""Seconds per unit."""
SETTING = words("""
    temperature temp top_p top_k effort variant version checkpoint ckpt config configuration
    condition arm method strategy provider experiment deployment policy run_name metric filter
    scorer bot assistant branch commit revision release setting setup treatment
    global_step train_step training_step model_path model_url base_url
""")
"""A column whose name ends in one of these tells systems or graders apart."""
INCIDENTAL = words("""
    worker host hostname node shard batch thread process pid gpu device machine runner job region
    tokens latency duration time seconds sec ms s cost length len count steps turns calls retries
    output response answer prediction pred completion reason error status note notes comment
    reviewer annotator rater tester
""")
"""A name with one of these says where or how a trial went, and seldom which system ran it."""
RETRIES = words("attempt attempts retry retries try tries")
VOTES = words("judge vote voter rater grader annotator reviewer")
TRIAL_LISTS = words("""
    trials runs rollouts samples epochs repeats repetitions replicates replications episodes seeds
    attempts generations completions iterations executions tries
""")
SUMMARIES = words("summary summaries aggregate aggregates aggregated stats totals leaderboard")
PARTS = words("""
    turn turns step steps test tests testcases check checks assertion assertions criteria criterion
    rubric rubrics metric metrics subtask subtasks milestone milestones action actions call calls
    messages gates expectations instruction instructions constraints graders scorers events
""")
"""A name with one of these is about the parts of one trial."""
TRANSCRIPT = words("messages transcript conversation trajectory traj chat_history")
TOOL_CALLS = words("""
    tool_calls tools_called actual_tool_calls function_calls tool_uses tool_trajectory
    predicted_trajectory called_tools tools_used actual_tools actual_actions
""")
EXPECTED_CALLS = words("""
    expected_tool_calls expected_actions expected_calls expected_function_calls expected_tool_use
    expected_trajectory reference_tool_calls reference_trajectory gold_actions gold_tool_calls
    expected_tools
""")
ROW_NUMBERS = re.compile(r"index|unnamed: \d+|__index_level_\d+__", re.IGNORECASE)
"""The names under which a frame's index is saved. It says nothing about a trial."""

WRAPPERS = words("metadata meta info config params settings run eval data sample record")
"""Objects whose fields describe the trial itself, unlike those of `judge` or `user`."""

_TRIAL_WORD = "trial|run|attempt|sample|epoch|seed|try|rollout|rep|repeat|round|t|r"
TRIAL_LABEL = re.compile(rf"(?:(?:{_TRIAL_WORD}|repetition|episode)[ _#-]*)?\d+", re.IGNORECASE)
TRIAL_ENDING = (
    r"(?i)\s*[\[(]\d+ ?(?:/|of|-) ?\d+[\])]\s*$"
    rf"|(?:[\s_:/#.(\[-]+(?:{_TRIAL_WORD}|gen|iter|iteration)[ _#=-]?|\s*[#@(\[])"
    r"\d+(?: ?(?:/|of) ?\d+)?[\])]?\s*$"
    r"|^(?:trial|run|attempt|rep|repeat|rollout|seed)[ _-]?\d+[/:]+"
)
"""A part of a task's name that may number its trials, such as `[1/3]`, `_run1` or `#1`."""
REPEAT_IN_PATH = re.compile(
    r"((?:^|[-_. ]*[-_. (\[])"
    r"(?:run|rs|seed|trial|rep|repeat|repetition|attempt|try|rollout|sample|shard)[-_ =#]?)"
    r"\d+(?:[-_ ]?of[-_ ]?\d+)?([)\]]?)(?=$|[-_. ])",
    re.IGNORECASE,
)
"""A part of a file's or folder's name that numbers a repeat. The groups lie around the number."""
_OUTCOME_WORD = (
    "(?:is_)?(?:passed|pass|success|correct|solved|resolved)|result|score|reward|outcome"
)
TRIAL_COLUMN = re.compile(
    rf"((?:(?:{_OUTCOME_WORD})_?)?(?:(?:{_TRIAL_WORD})_?)?)\d+((?:_(?:{_OUTCOME_WORD}))?)"
)
"""The name of one of several columns that each hold a trial. Its groups name the family."""

_SURE_TOTALS = "total|totals|subtotal|overall|gesamt|gesamtergebnis|summe|итого|合计|合計"
_OTHER_TOTALS = "sum|mean|average|avg|all|pass rate"
TOTALS_WORDS = f"{_SURE_TOTALS}|{_OTHER_TOTALS}|accuracy|summary"
TOTALS = re.compile(
    rf"\**(?:(?P<sure>(?:grand |sub-)?(?:{_SURE_TOTALS}))|{_OTHER_TOTALS}|all tasks) ?:?\**",
    re.IGNORECASE,
)
"""The label of a row of totals. Unless it is a sure one, it could also be a task's name."""


@lru_cache(maxsize=8192)
def normal(name: str) -> str:
    """Return a name in snake case: `Task ID`, `taskId` and `Task-Id (text)` give `task_id`."""
    name = unicodedata.normalize("NFKC", name)
    name = re.sub(r"\((s|ms|usd)\)", r" \1", name, flags=re.IGNORECASE)
    name = re.sub(r"(?<=\S)\s*\([^()]*\)\s*$", "", name)
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
    return "_".join(re.findall(r"(?:[^\W_]|[@^])+", name.lower()))


@lru_cache(maxsize=8192)
def key(name: str) -> str:
    """Return one key for all names that differ only in case, spacing and punctuation."""
    return normal(name).replace("_", "")


@cache
def ranks(names: tuple[str, ...]) -> dict[str, int]:
    """Return the position of each of a role's names, by key."""
    return {key(name): rank for rank, name in reversed(list(enumerate(names)))}


def is_among(name: str, names: tuple[str, ...]) -> bool:
    """Say whether a name is one of a role's, in any case, spacing and punctuation."""
    return key(name) in ranks(names)


def ends_in(name: str, endings: tuple[str, ...]) -> bool:
    """Say whether the last word of a name, or its last two, are among the endings."""
    parts = normal(name).split("_")
    return parts[-1] in endings or "_".join(parts[-2:]) in endings


def mentions(name: str, parts: tuple[str, ...]) -> bool:
    """Say whether any word of a name is among the parts."""
    return not set(parts).isdisjoint(normal(name).split("_"))
