import sqlite3
from contextlib import closing

import pytest

from tests.support.checkout import GITHUB_TOKEN
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.redaction import Redactor
from tonttu_adapter.repo.sql import bounds
from tonttu_adapter.repo.sql.bounds import SecretColumns
from tonttu_adapter.repo.sql.sqlite import query

from .sql_cases import SCHEMA, SqlCases, adapter_on, rows

MORE = f"""
CREATE VIEW leaky AS SELECT iban AS i FROM users;
CREATE TABLE readings (name, value);
INSERT INTO readings VALUES ('sauna', 80);
CREATE VIEW latest AS SELECT rowid AS n, value AS degrees FROM readings;
CREATE VIRTUAL TABLE notes USING fts5(body);
INSERT INTO notes VALUES ('hello');
CREATE VIRTUAL TABLE search USING fts5(body);
INSERT INTO search SELECT body FROM posts;
CREATE TABLE mails (body text COLLATE NOCASE);
INSERT INTO mails SELECT body FROM posts;
CREATE TABLE files AS SELECT CAST('Use {GITHUB_TOKEN}' AS BLOB) AS content;
"""


@pytest.fixture
def adapter(tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "shop #1.db")) as connection:
        connection.executescript(SCHEMA + MORE)
    return adapter_on(tmp_path, monkeypatch, "sqlite:///shop #1.db")


class TestSqlite(SqlCases):
    async def test_it_opens_no_other_file(self, adapter, tmp_path):
        other = tmp_path / "other.db"
        for sql in (f"ATTACH '{other}' AS o", f"VACUUM INTO '{other}'", "PRAGMA user_version = 5"):
            await adapter.failure("repo_sql", sql=sql)
        assert not other.exists()

    async def test_it_works_in_an_app_whose_program_is_not_python(self, adapter, monkeypatch):
        monkeypatch.setattr("sys.executable", "/bin/false")
        monkeypatch.setenv("PYTHONHOME", "/nowhere")
        assert await rows(adapter, "SELECT degrees FROM latest") == [["80"]]

    async def test_a_view_hides_what_its_table_does(self, adapter):
        assert await rows(adapter, "SELECT * FROM leaky") == [[None], [None]]

    @pytest.mark.parametrize(
        "sql",
        [
            "SELECT value AS v FROM main.options",
            "WITH options AS (SELECT value AS v FROM main.options) SELECT v FROM options",
        ],
    )
    async def test_no_setting_is_read_past_its_screen(self, adapter, sql):
        assert await rows(adapter, sql) == [[None], [None]]

    @pytest.mark.parametrize(
        ("sql", "shown"),
        [
            (
                "SELECT hex(body), quote(body) FROM posts",
                [b"Use [redacted]".hex().upper(), "'Use [redacted]'"],
            ),
            ("SELECT substr(CAST(content AS TEXT), 6) FROM files", ["redacted]"]),
            ("SELECT substr(body, 6) FROM main.posts", [None]),
        ],
    )
    async def test_no_encoding_or_full_name_lays_a_secret_bare(self, adapter, sql, shown):
        assert (await rows(adapter, sql))[0] == shown

    @pytest.mark.parametrize(
        ("sql", "cure"),
        [
            ("SELECT highlight(search, 0, ' ', ' ') FROM search('ghp')", "no function on text"),
            ("SELECT hex(body) FROM (SELECT 1 AS body) FULL JOIN posts USING (body)", "with ON"),
            ("SELECT rowid, upper(body) FROM posts", "rowid"),
        ],
    )
    async def test_what_cannot_be_masked_first_is_refused(self, adapter, sql, cure):
        assert cure in (await adapter.failure("repo_sql", sql=sql)).message

    async def test_names_and_values_with_no_secret_among_them_are_left_alone(self, adapter):
        assert await rows(adapter, "SELECT * FROM latest") == [["1", "80"]]

    async def test_an_error_that_quotes_a_value_is_redacted(self, adapter):
        sql = f"SELECT json_extract('{{}}', '{'. ' * 130}{GITHUB_TOKEN}')"
        assert GITHUB_TOKEN[:12] not in (await adapter.failure("repo_sql", sql=sql)).message

    @pytest.mark.parametrize("search", ["notes MATCH p.body", "notes = p.body", "notes.body MATCH p.body"])
    async def test_a_search_that_fails_quotes_no_word_of_a_column(self, adapter, search):
        sql = f"SELECT 1 FROM posts p, notes WHERE p.id = 2 AND {search}"
        message = (await adapter.failure("repo_sql", sql=sql)).message
        assert "in double quotes" in message
        assert "puu" not in message

    async def test_a_masked_column_compares_as_it_did(self, adapter):
        assert await rows(adapter, "SELECT upper(body) FROM mails WHERE body = 'at SIX'") == [["AT SIX"]]
        assert await rows(adapter, "SELECT upper(body) FROM posts WHERE body = 'at SIX'") == []

    async def test_a_query_has_only_so_much_memory(self, adapter):
        sql = f"WITH t(a) AS (SELECT zeroblob(2000000)) SELECT {','.join('a' * 250)} FROM t"
        assert "too much room" in (await adapter.failure("repo_sql", sql=sql)).message

    async def test_one_slow_function_is_stopped_too(self, adapter, monkeypatch):
        monkeypatch.setattr(bounds, "SECONDS", 0.3)
        sql = "SELECT instr(hex(zeroblob(999999)), hex(zeroblob(500000)) || 'x')"
        assert "took over" in (await adapter.failure("repo_sql", sql=sql)).message

    async def test_json_and_full_text_tables_are_read(self, adapter):
        assert await rows(adapter, "SELECT atom FROM json_each('[7]')") == [["7"]]
        assert await rows(adapter, "SELECT body FROM notes WHERE notes MATCH 'hello'") == [["hello"]]

    @pytest.mark.parametrize("url", ["mysql://shop:hunter22@db/shop", "hunter22"])
    async def test_a_wrong_address_is_not_quoted(self, adapter, monkeypatch, url):
        monkeypatch.setenv("SHOP_DB", url)
        message = (await adapter.failure("repo_sql")).message
        assert "SHOP_DB" in message
        assert "hunter22" not in message


def test_a_column_with_the_apps_own_collation_can_be_reshaped(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "films.db")) as connection:
        connection.create_collation("icu_root", lambda *_: 0)
        connection.executescript(
            f"CREATE TABLE films (title COLLATE icu_root); INSERT INTO films VALUES ('Up {GITHUB_TOKEN}')"
        )
    found = query(file, "SELECT upper(title) FROM films", SecretColumns(()), Redactor())
    assert found.rows == [["UP [REDACTED]"]]


def test_a_row_has_a_limit_that_a_wide_table_does_not_trip(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "wide.db")) as connection:
        connection.execute(f"CREATE TABLE wide ({', '.join(f'c{n}' for n in range(300))})")
    assert query(file, "SELECT c299 FROM wide", SecretColumns(()), Redactor()).columns == ["c299"]
    with pytest.raises(AdapterError, match="too many columns"):
        query(file, "SELECT * FROM wide", SecretColumns(()), Redactor())
