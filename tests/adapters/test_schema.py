"""`tables:` and `columns:`, in a real bot."""

import pytest

from rasa_kbmem.cli import main
from tests.bots import Bot, configure, edit, train, training_error
from tests.shop import database_in, shop


def project_in(folder, featurizer, policy):
    source = {"knowledge_base": "shop.db"}
    pipeline = [
        {"name": "WhitespaceTokenizer"},
        {"name": "rasa_kbmem.KBEntityFeaturizer", **source, **featurizer},
    ]
    return configure(shop(database_in(folder), pipeline=pipeline), **source, **policy)


def test_training_stops_until_the_tables_are_named(tmp_path):
    assert "`tables: [lamps]`" in training_error(project_in(tmp_path, {}, {}))


@pytest.mark.parametrize("featurizer", [{}, {"tables": ["lamps", "users"]}])
def test_the_narrower_tables_hold_for_both_components(tmp_path, featurizer):
    bot = Bot(train(project_in(tmp_path, featurizer, {"tables": ["lamps"]})))
    assert bot.last("a red lamp") == "Try Borealis for 20."
    assert bot.entities("Alice Marsh") == []
    assert "3CRET" not in bot.last("what is the code of Alice Marsh")


def test_components_that_disagree_are_refused(tmp_path):
    one, other = ({"tables": ["lamps"], "columns": {"code": {"type": kind}}} for kind in ("name", "text"))
    assert "disagree" in training_error(project_in(tmp_path, one, other))


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("{colour: {gt: red}}", "'gt' on 'colour', which is of the type category. If that is wrong"),
        ("{price: {lt: cheap}}", "Write 'cheap' as one, such as 30"),
        ("{_order: {cost: asc}}", "'cost', which is not a column"),
        ("{_sum: colour}", "'sum' on 'colour'"),
    ],
)
def test_a_query_that_does_not_fit_the_schema_names_its_line(tmp_path, capsys, query, message):
    edit(
        shop(tmp_path) / "data" / "stories.yml",
        "kbmem_query:\n        colour: purple",
        f"kbmem_query: {query}",
    )
    assert main(["check", str(tmp_path)]) == 1
    assert message in (said := capsys.readouterr().out) and "stories.yml, line " in said


def test_init_passes_its_tables_and_columns_on(tmp_path, capsys):
    start = ["init", "--kb", str(database_in(tmp_path) / "shop.db"), "--out", str(tmp_path / "bot")]
    assert main(start) == 1 and "--tables lamps" in capsys.readouterr().err
    assert main([*start, "--tables", "lamps", "--columns", "{price: {unit: GBP}}"]) == 0
    assert main(["check", str(tmp_path / "bot")]) == 0
    assert "price: {type: number, unit: gbp}" in (said := capsys.readouterr().out) and "users" not in said
