from collections import Counter

import pytest

from bench.accuracy import BATCH, Plan
from bench.cases import load_cases, load_known_stack
from bench.scoring import SECRETS, score_card, score_words
from tonttu.core.errors import Problem
from tonttu.core.reply import Heading, Reply, Text

CASES, STACK = load_cases(), load_known_stack()
FAULTS = [case for case in CASES if not case.healthy]
SMALL = """
[example]
set = "held-out"
project = "example"
question = "why?"
facts = [["disk"]]
ready = [{ service = "db", status = "exited" }]
services.db = { extends = "postgres", env = { TZ = "UTC" }, setup = "false" }
"""


def name_of(case):
    return case.name


def test_names_projects_and_ports_are_each_used_once():
    projects = [*CASES, STACK]
    ports = [port for each in projects for port in {p for s in each.services.values() for p in s.ports}]
    names = [question.name for question in [*CASES, *STACK.questions]]
    for values in (names, [each.project for each in projects], ports):
        assert [value for value, count in Counter(values).items() if count > 1] == []


@pytest.mark.parametrize("case", FAULTS, ids=name_of)
def test_a_card_with_only_the_question_and_the_inventory_fails(case):
    inventory = [
        Text(f"{case.container(name)} {service.image} {service.ports} {service.volumes} {service.memory}")
        for name, service in case.services.items()
    ]
    card = Reply([Heading("🔴 Something is wrong"), Text(case.question.swapcase()), *inventory])
    assert score_card(case, card).missing


@pytest.mark.parametrize("question", [*CASES, *STACK.questions], ids=name_of)
def test_silence_earns_nothing_and_an_echo_only_where_it_is_an_answer(question):
    assert score_words(question, Reply.of(question.question)).right == question.echo_counts
    assert not score_words(question, Reply([])).right


def test_the_scorer_knows_the_staged_password():
    assert STACK.services["db"].env["POSTGRES_PASSWORD"] in SECRETS


def test_batches_ask_everything_once_and_spread_the_open_questions():
    batches = list(Plan(CASES, STACK).batches())
    asked = [question for _, questions in batches for question in questions]
    assert sorted(map(name_of, asked)) == sorted(map(name_of, [*CASES, *STACK.questions]))
    for cases, questions in batches:
        assert len(cases) <= (1 if any(case.alone for case in cases) else BATCH)
        fair_share = len(cases) * len(STACK.questions) / len(CASES)
        assert abs(len(questions) - len(cases) - fair_share) < 1


def test_the_baseline_gets_the_same_sample_each_time():
    plan = Plan(CASES, STACK, baseline_sample=4)
    assert len(plan.for_baseline()) == 4
    assert plan.for_baseline() == plan.for_baseline()


def test_a_service_adds_to_the_program_that_it_extends(tmp_path):
    (tmp_path / "one.toml").write_text(SMALL, encoding="utf-8-sig", newline="\r\n")
    [case] = load_cases(tmp_path)
    assert {"TZ", "PGDATA"} <= case.services["db"].env.keys()
    assert case.services["db"].setup.endswith("fi\nfalse")


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ('service = "db"', 'service = "bd"', "no service bd"),
        ('"postgres"', '"oracle"', "extends oracle"),
        ('[["disk"]]', "[]", "a fault needs facts"),
        ('[["disk"]]', '[["(disk"]]', "example.facts"),
        ("[example]", "[example", "not valid TOML"),
    ],
)
def test_a_mistake_in_a_case_is_named(tmp_path, right, wrong, cause):
    (tmp_path / "one.toml").write_text(SMALL.replace(right, wrong))
    with pytest.raises(Problem, match=cause):
        load_cases(tmp_path)
