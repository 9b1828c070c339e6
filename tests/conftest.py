import os

import pytest

os.environ.update(
    RASA_TELEMETRY_ENABLED="false", TF_CPP_MIN_LOG_LEVEL="2", SQLALCHEMY_SILENCE_UBER_WARNING="1"
)

from tests.bots import ROOT, Bot, copy_of, train
from tests.servers import MariaDB, Postgres, SQLite, running
from tests.shop import shop


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    return Bot(train(copy_of(ROOT / "example_bot", tmp_path_factory.mktemp("example") / "bot")))


@pytest.fixture(scope="session")
def shop_model(tmp_path_factory):
    return train(shop(tmp_path_factory.mktemp("shop")))


@pytest.fixture(scope="session")
def postgres():
    os.environ["KB_PASSWORD"] = Postgres.PASSWORD
    with running(Postgres) as server:
        yield server


@pytest.fixture(scope="session")
def mariadb():
    os.environ["KB_PASSWORD"] = MariaDB.PASSWORD
    with running(MariaDB) as server:
        yield server


@pytest.fixture(scope="session")
def sqlite(tmp_path_factory):
    return SQLite(tmp_path_factory.mktemp("sqlite") / "kb.db")


@pytest.fixture(scope="module", params=["sqlite", "postgres", "mariadb"])
def database(request):
    return request.getfixturevalue(request.param)
