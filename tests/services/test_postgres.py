"""Real PostgreSQL, as its superuser, so that only the adapter stands in the way."""

import pytest

from tests.adapter.repo.sql_cases import SCHEMA, SqlCases, adapter_on, rows
from tests.services.conftest import required
from tests.support.checkout import GITHUB_TOKEN

pytestmark = pytest.mark.services

MORE = """
CREATE SCHEMA auth;
CREATE TABLE auth.users (id integer, api_token text);
INSERT INTO auth.users VALUES (7, 'plumtree');
CREATE SEQUENCE counter;
CREATE FUNCTION peek() RETURNS text STABLE LANGUAGE sql AS 'SELECT iban FROM public.users';
CREATE VIEW ticking AS SELECT nextval('counter');
CREATE TABLE visits AS SELECT '2026-03-01 Kuusi-puu-77' AS day;
CREATE TABLE kinds AS SELECT body::varchar(99) AS short, body::char(99) AS padded, body::bytea AS raw,
  ARRAY[body] AS list, to_jsonb(body) AS doc, xmlelement(name a, body) AS page FROM posts WHERE id = 1;
"""


@pytest.fixture(scope="module")
def url():
    import psycopg

    url = required("TONTTU_TEST_POSTGRES_URL")
    with psycopg.connect(url) as connection:
        connection.execute(
            "DROP SCHEMA IF EXISTS public, auth CASCADE; CREATE SCHEMA public;" + SCHEMA + MORE
        )
    return url


@pytest.fixture
def adapter(tmp_path, monkeypatch, url):
    return adapter_on(tmp_path, monkeypatch, url.replace("postgresql:", "postgresql+psycopg:"))


class TestPostgres(SqlCases):
    @pytest.mark.parametrize(
        "sql",
        [
            "SELECT u FROM users u",
            "SELECT row_to_json(u) FROM public.users u",
            'SELECT * FROM PUBLIC /**/ . "users" AS u(a, b, c, d)',
            "SELECT api_token AS a FROM auth.users",
            "TABLE users",
            "SELECT u::text FROM ONLY public.users u",
        ],
    )
    async def test_a_whole_row_or_a_full_name_is_masked_too(self, adapter, sql):
        text = await adapter.text("repo_sql", sql=sql)
        assert "[redacted]" in text
        assert "tree" not in text

    @pytest.mark.parametrize(
        "sql",
        [
            "SELECT pg_read_file('PG_VERSION')",
            "SELECT ('PG_VERSION'::text).pg_read_file",
            "SELECT lo_import('PG_VERSION')",
            "SELECT ('PG_VERSION'::text).lo_import",
            "SELECT set_config('statement_timeout', '0', true)",
            "SELECT table_to_xml('users', true, true, '')",
            "SELECT query_to_xml('select * from users', true, true, '')",
            "SELECT * FROM ts_stat('select to_tsvector(iban) from users')",
            "SELECT peek()",
            "SELECT * FROM pg_stats",
            'SELECT * FROM U&"\\0070ublic".users',
            "SELECT $$'$$, iban FROM public.users --'",
            "SELECT E'\\'', iban FROM public.users --'",
            "SELECT 1) a, (SELECT 2",
            "SELECT * FROM postgres.public.users",
            "SELECT * FROM ticking",
            "COPY users TO STDOUT",
        ],
    )
    async def test_what_a_read_only_transaction_would_allow_is_refused(self, adapter, sql):
        message = (await adapter.failure("repo_sql", sql=sql)).message
        assert "tree" not in message
        assert "bug" not in message

    @pytest.mark.parametrize(
        "sql",
        [
            "SELECT body::varchar(30) FROM public.posts",
            "SELECT (body).upper FROM posts",
            "SELECT f.upper FROM posts, coalesce(body) f",
            "SELECT upper(p::text) FROM posts p",
            "SELECT upper(d) FROM posts p(a, b, c, d)",
            "SELECT upper(v) FROM posts, LATERAL (VALUES (title), (body)) AS x(v)",
            "SELECT upper(k::text) FROM kinds k",
            "SELECT upper(concat(short, padded, raw, list[1], doc, page)) FROM kinds",
            "SELECT raw FROM kinds",
        ],
    )
    async def test_text_of_any_type_is_masked_however_it_is_reached(self, adapter, sql):
        text = (await adapter.text("repo_sql", sql=sql)).lower()
        assert "use [redacted]" in text
        assert GITHUB_TOKEN[4:12].lower() not in text

    async def test_a_table_of_very_many_settings_has_every_value_masked(self, adapter, monkeypatch):
        monkeypatch.setattr("tonttu_adapter.repo.sql.postgres.MOST_SETTINGS", 1)
        assert await rows(adapter, "SELECT value AS v FROM public.options") == [["[redacted]"]] * 2

    async def test_everyday_queries_work(self, adapter):
        sql = """SELECT count(*) FILTER (WHERE id >= 1.5), string_agg(name, ', ' ORDER BY id)::text,
                        now() - interval '1 day' < current_timestamp, '{"a": "it''s"}'::jsonb->>'a', -1*-2
                 FROM users WHERE id IN (1, 2) AND EXISTS (SELECT 1 FROM auth.users a WHERE a.id = 7)"""
        assert await rows(adapter, sql) == [["1", "Aino, Eino", "true", "it's", "2"]]
        assert await rows(adapter, "SELECT users.id, users.id FROM users ORDER BY 1 DESC") == [
            ["2", "2"],
            ["1", "1"],
        ]

    async def test_an_error_quotes_the_query_but_no_piece_of_a_value(self, adapter):
        failure = await adapter.failure("repo_sql", sql="SELECT day::timestamp FROM visits")
        assert "puu" not in failure.message
        failure = await adapter.failure("repo_sql", sql="SELECT 1 FROM posts WHERE posted > 'yesturday'")
        assert "yesturday" in failure.message

    async def test_a_failed_login_quotes_nothing(self, adapter, monkeypatch, url):
        monkeypatch.setenv("SHOP_DB", url.replace("user=postgres", "user=hunter22"))
        assert "hunter22" not in (await adapter.failure("repo_sql")).message
