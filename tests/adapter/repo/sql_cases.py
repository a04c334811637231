"""What holds for SQLite and PostgreSQL alike. A subclass gives the fixture `adapter`."""

import pytest

from tests.adapter.client import Adapter
from tests.support.checkout import GITHUB_TOKEN, Checkout
from tonttu_adapter.repo.schema import Rows
from tonttu_adapter.repo.sql import bounds

SCHEMA = f"""
CREATE TABLE users (id integer, name text, password_hash text, iban text);
INSERT INTO users VALUES (1, 'Aino', 'plumtree', 'peartree'), (2, 'Eino', 'plumtree', NULL);
CREATE TABLE options (name text, value text);
INSERT INTO options VALUES ('theme', 'dark'), ('smtp_password', 'plumtree');
CREATE TABLE posts (id integer, author integer, title text, body text, posted timestamp);
INSERT INTO posts VALUES (1, 1, 'Deploy', 'Use {GITHUB_TOKEN}', '2026-03-01 10:00:00'),
  (2, 1, 'Mail', 'It is Kuusi-puu-77', '2026-03-02 10:00:00'), (3, 2, 'Sauna', 'At six', NULL);
CREATE VIEW feed AS SELECT id, body AS words FROM posts;
CREATE TABLE apps (id integer, config json);
INSERT INTO apps VALUES (1, '{{"theme": "dark", "password": "plumtree"}}');
CREATE TABLE pages AS SELECT id, '{"a" * 700_000}' || id AS body FROM posts;
"""
COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


def adapter_on(folder, monkeypatch, url):
    monkeypatch.setenv("SHOP_DB", url)
    monkeypatch.setenv("MAIL_PASSWORD", "Kuusi-puu-77")
    Checkout(folder).declare("read_db", database={"url_env": "SHOP_DB", "secret_columns": ["users.IBAN"]})
    return Adapter(repo=folder, docker=False)


async def rows(adapter, sql):
    return [list(row) for row in (await adapter.data(Rows, "repo_sql", sql=sql)).rows]


class SqlCases:
    async def test_a_select_is_answered_with_secret_columns_masked(self, adapter):
        text = await adapter.text("repo_sql", sql="select * from users where name like 'A%'; ")
        assert text == "id | name | password_hash | iban\n1 | Aino | [redacted] | [redacted]"
        assert await rows(adapter, "SELECT count(*), max(u.name) FROM users u -- all") == [["2", "Eino"]]
        assert await rows(adapter, "SELECT * FROM options") == [
            ["theme", "dark"],
            ["smtp_password", "[redacted]"],
        ]

    async def test_the_tables_are_listed_and_a_wrong_name_gets_them(self, adapter):
        assert "users(id, name, password_hash, iban)" in await adapter.text("repo_sql")
        assert "users(id" in (await adapter.failure("repo_sql", sql="SELECT * FROM people")).message

    @pytest.mark.parametrize(
        "sql",
        [
            "SELECT password_hash AS p, iban || '' FROM users",
            'SELECT upper("password_hash") FROM "users"',
            "WITH x(a, b, c, d) AS (SELECT * FROM users) SELECT c, d FROM x",
            "SELECT value FROM options WHERE 1 = 0 UNION SELECT iban FROM users",
            "SELECT name FROM users WHERE password_hash LIKE 'p%'",
            "SELECT 'Aino' FROM users JOIN (SELECT 'plumtree' AS password_hash) g USING (password_hash)",
            "SELECT 'Aino' FROM users NATURAL JOIN (SELECT 'peartree' AS iban) g",
            "SELECT substr(password_hash, 2, 20) FROM users",
            "SELECT value FROM options WHERE name = 'smtp_password'",
            "SELECT name AS n, substr(value, 2, 20) AS v FROM options",
            "SELECT 'Ai' || 'no' FROM options WHERE value LIKE 'p%'",
        ],
    )
    async def test_no_alias_or_guess_reveals_a_secret(self, adapter, sql):
        told = (await adapter.call("repo_sql", sql=sql)).model_dump_json().lower()
        assert "tree" not in told
        assert "aino" not in told

    @pytest.mark.parametrize(
        "sql",
        [
            "DELETE FROM users",
            "SELECT 1; DELETE FROM users",
            "COMMIT; DELETE FROM users",
            "WITH gone AS (DELETE FROM users RETURNING id) SELECT * FROM gone",
            "WITH x AS (SELECT 1) UPDATE users SET id = 9",
            "CREATE TEMP TABLE t (a text)",
            "SELECT * INTO copied FROM users",
            "DROP TABLE users",
        ],
    )
    async def test_nothing_is_written(self, adapter, sql):
        assert "bug" not in (await adapter.failure("repo_sql", sql=sql)).message
        assert await rows(adapter, "SELECT sum(id) FROM users") == [["3"]]

    @pytest.mark.parametrize(
        ("sql", "shown"),
        [
            ("SELECT substr(body, 7, 20) FROM posts", ["edacted]", "[redacted]", ""]),
            ("SELECT upper(words) FROM feed", ["USE [REDACTED]", "IT IS [REDACTED]", "AT SIX"]),
            (
                "SELECT replace(b, 'u', '') FROM (SELECT body AS b FROM posts) p WHERE b LIKE 'It%'",
                ["It is [redacted]"],
            ),
            ("WITH p(a, b) AS (SELECT * FROM feed) SELECT b || '!' FROM p WHERE a = 1", ["Use [redacted]!"]),
            ("SELECT lower(body) FROM posts JOIN apps USING (id)", ["use [redacted]"]),
            ("SELECT config ->> 'password' FROM apps", ["[redacted]"]),
            ("SELECT config ->> 'theme' FROM apps", ["dark"]),
        ],
    )
    async def test_a_secret_in_ordinary_text_is_masked_before_it_is_reshaped(self, adapter, sql, shown):
        assert await rows(adapter, sql) == [[each] for each in shown]

    async def test_a_result_says_where_that_was_done(self, adapter):
        sql = "SELECT lower(title) AS t FROM posts WHERE id = 3"
        assert await adapter.text("repo_sql", sql=sql) == "t\nsauna"
        text = await adapter.text("repo_sql", sql=f"{sql} AND body <> ''")
        assert text == "t\nsauna\n[Secrets in posts.body were masked before the query read them.]"

    async def test_a_query_that_leaves_text_whole_compares_the_true_values(self, adapter):
        sql = """SELECT u.name, count(*), sum(p.id), date(max(posted)), min(body) FROM posts p
                 JOIN users u ON u.id = p.author WHERE lower(p.body) LIKE '%kuusi%' GROUP BY u.name"""
        assert await rows(adapter, sql) == [["Aino", "1", "2", "2026-03-02", "It is [redacted]"]]

    async def test_too_much_text_to_check_can_be_read_but_not_reshaped(self, adapter):
        assert await rows(adapter, "SELECT count(*) FROM pages WHERE body LIKE 'a%'") == [["3"]]
        assert await rows(adapter, "SELECT 'no. ' || max(id) FROM pages") == [["no. 3"]]
        failure = await adapter.failure("repo_sql", sql="SELECT substr(body, 1, 9) FROM pages")
        assert failure.message.startswith("pages.body has too much text")

    async def test_a_plain_setting_is_read_under_any_name(self, adapter):
        assert await rows(adapter, "SELECT upper(value) AS v FROM options WHERE name = 'theme'") == [["DARK"]]

    async def test_values_are_redacted_by_their_shape_and_as_known_secrets(self, adapter):
        sql = f"SELECT 'use {GITHUB_TOKEN}' AS a, 'it is Kuusi' || '-puu-77' AS b"
        assert await rows(adapter, sql) == [["use [redacted]", "it is [redacted]"]]

    async def test_the_cut_of_a_long_value_lays_bare_no_half_of_a_secret(self, adapter):
        padding = f"replace('{'x' * 133}', 'x', '{' ' * 30}')"
        assert await rows(adapter, f"SELECT {padding} || '{GITHUB_TOKEN}' AS a") == [["…"]]

    async def test_a_result_of_long_values_has_fewer_rows(self, adapter):
        columns = ", ".join(["a"] * 100)
        sql = f"{COUNTING} SELECT {columns} FROM (SELECT '{'b ' * 1250}' AS a FROM n) AS t"
        assert (await adapter.text("repo_sql", sql=sql)).endswith("[Only the first 2 rows.]")

    async def test_rows_and_time_are_bounded(self, adapter, monkeypatch):
        endless = await adapter.data(Rows, "repo_sql", sql=f"{COUNTING} SELECT i FROM n")
        assert (len(endless.rows), endless.has_more) == (50, True)
        monkeypatch.setattr(bounds, "SECONDS", 0.2)
        failure = await adapter.failure("repo_sql", sql=f"{COUNTING} SELECT count(*) FROM n")
        assert "took over" in failure.message
