import pytest

from tonttu_adapter.repo.sql.postgres_query import tokens_of
from tonttu_adapter.repo.sql.reshaping import may_reshape


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM orders ORDER BY id DESC LIMIT 5;",
        'SELECT count(*), round(avg(o.total * 1.24), 2) FROM "Orders" o JOIN users u ON (u.id = o."user")',
        "SELECT strftime('%Y-%m', at), coalesce(sum(total), 0) FROM orders WHERE at > date('now', '-1 day')",
        "SELECT date_trunc('day', at), to_char(o.at, 'YYYY'), at::date FROM o WHERE at > now() - '1 h'",
        "SELECT mail FROM users WHERE LOWER(mail) LIKE '%(a||b)%' OR upper(users.name) = upper('it')",
        "SELECT sum(CASE WHEN state IN ('new', 'paid') THEN 1 ELSE 0 END) FROM orders WHERE name = 'a'",
    ],
)
def test_everyday_queries_leave_text_whole(sql):
    assert not may_reshape(sql)
    assert not may_reshape(" ".join(tokens_of(sql)))


@pytest.mark.parametrize(
    "expression",
    [
        "substr (a, 2)",
        '"hex"(a)',
        "[hex](a)",
        "a || 'x'",
        "CAST(a AS varchar(9))",
        "a::name",
        "a -> 'b'",
        "a - 'b'",
        "a[1]",
        "atom FROM 'json_each' j WHERE j.json = a UNION SELECT a",
        "(a).reverse",
        "lower(a)",
        "lower(a) like",
        "max(upper(a))",
        "strftime(a, 'now')",
        "to_char(at, a)",
        "1 /* ' */, hex(a) /* ' */",
        "1 -- '\n, hex(a) -- '\n",
        "current_user UNION SELECT a",
        "name 'x' UNION SELECT a",
    ],
)
def test_all_else_may_reshape_it(expression):
    assert may_reshape(f"SELECT {expression} FROM t")
