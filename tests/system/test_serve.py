"""The explorer's server: whom it answers, what its SQL console allows, and that it only reads."""

import contextlib
import select
import socket
import threading
import time

import pytest
from builds import launch
from harness import is_sanitized
from server import serving
from test_released_formats import unpacked

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


@pytest.fixture(scope="module")
def server(demo):
    with serving(demo, "--allow-host", "perf.example", "--query-megabytes", 64) as started:
        yield started


def test_the_address_is_of_the_loopback_interface_and_has_a_token(demo, server):
    assert server.parts.hostname == "127.0.0.1"
    with open("/proc/net/tcp") as sockets:
        listening = [row[1] for row in map(str.split, sockets) if row[3] == "0A"]
    assert [it for it in listening if it.endswith(f":{server.parts.port:04X}")] == [
        f"0100007F:{server.parts.port:04X}"
    ]
    status, page = server.request(server.parts.path)
    assert (status, "<canvas" in page, "build-01" in page) == (200, False, False)
    with serving(demo) as other:
        assert len(other.parts.path) >= 32
        assert other.parts.path != server.parts.path


def test_nothing_is_given_without_the_token(server):
    token = server.parts.path.strip("/")
    for path in ["/", "/api/runs", f"/{token[:-1]}/", f"/{token}0/", f"/{'0' * len(token)}/api/runs"]:
        for body in (None, "{}"):
            status, text = server.request(path, body)
            assert (status, token in text, "build-01" in text) == (403, False, False), path
    assert server.request(f"/{token}")[0] == 302


def test_a_foreign_host_or_origin_is_refused(server):
    def status(**headers):
        return server.request(f"{server.parts.path}api/runs", "{}", **headers)[0]

    assert status(Origin=f"http://{server.parts.netloc}") == 200
    assert status(Host="localhost:9000", Origin="http://localhost:9000") == 200  # through a tunnel
    assert status(Host="[::1]:9000") == status(Host="PERF.example") == 200
    assert status(Host="other.example") == status(Host="localhost.other.example") == 403
    assert status(Origin="http://other.example") == status(Origin="null") == 403
    assert status(Origin="http://127.0.0.1:1") == 403


def test_no_file_is_served(demo, server):
    for name in ["profdb.sqlite", "reports/build-01.ncu-rep", f"../{demo.db.name}", "index.html", "api/runs"]:
        assert server.request(server.parts.path + name) == (404, ""), name


def test_a_fixed_token_keeps_links_alive(demo):
    with serving(demo, env={"PROFDB_TOKEN": "our-team-0123456789"}) as fixed:
        assert fixed.request("/our-team-0123456789/")[0] == 200
    assert "at least 16" in demo("serve", "--port", 0, env={"PROFDB_TOKEN": "short"}, status=2).stderr


def test_what_prevents_a_start_is_named(cli, demo, server):
    assert "the port is taken" in demo("serve", "--port", server.parts.port, status=2).stderr
    assert "--port" in demo("serve", "--port", 70000, status=2).stderr
    assert "absent.toml" in demo("serve", "--port", 0, "--config", "absent.toml", status=2).stderr
    assert "profdb.sqlite" in cli("serve", "--port", 0, status=2).stderr
    assert not cli.db.exists()


@pytest.mark.parametrize(
    ("document", "parameters", "status", "cause"),
    [
        ("nothing", {}, 404, "nothing"),
        ("launch", {}, 400, "has no 'id'"),
        ("launch", {"id": "7x"}, 400, "whole number"),
        ("source", {"id": 9999}, 404, "no launch 9999"),
        ("findings", {"limit": -1}, 400, "whole number"),
        ("runs", {"from": "build-77"}, 404, "build-77"),
        ("overview", {"baseline": "build-77", "candidate": "build-12"}, 404, "build-77"),
        ("history", {"name": "gemm", "metric": "dram__byts.sum"}, 404, "dram__byts.sum"),
        ("timeline", {"run": "build-01"}, 404, "trace"),
        ("query", {"sql": "SELECT nme FROM runs"}, 400, "nme"),
    ],
)
def test_a_bad_request_names_its_cause(server, document, parameters, status, cause):
    answer = server.ask(document, **parameters)
    assert (answer[0], cause in answer[1]) == (status, True), answer


def test_a_malformed_request_is_refused(server):
    for body in ["", "[1]", '{"id": 7}', "{"]:
        assert server.request(f"{server.parts.path}api/launch", body)[0] == 400
    assert server.request(server.parts.path, Range="bytes=0-99999999")[0] == 416


def test_it_never_writes(demo, server):
    before = demo.db.read_bytes()
    for sql in ["DELETE FROM _runs", "PRAGMA user_version = 9", "ATTACH 'x.db' AS x", "VACUUM INTO 'x.db'"]:
        status, text = server.ask("query", sql=sql)
        assert (status, "read-only" in text) == (400, True), sql
    server.document("overview")
    server.document("launch", id=1)
    assert (demo.db.read_bytes() == before, (demo.folder / "x.db").exists()) == (True, False)
    assert demo.one("SELECT count(*) FROM rule_results WHERE origin = 'rerun'") == 0


def test_the_console_gives_what_query_gives(demo, server):
    sql = "SELECT name, median(duration_ns) AS ns, :note AS note FROM actions GROUP BY name"
    result = server.document("query", sql=sql, **{":note": "=1+1"})
    rows = [dict(zip(result["columns"], row, strict=True)) for row in result["rows"]]
    assert rows == demo.json("query", sql, "-p", "note==1+1")
    named = demo("query", "slowest-kernels", "-p", "limit=2", "--format", "csv").stdout
    assert server.document("csv", sql="slowest-kernels", **{":limit": 2, ":run": ""})["text"] == named
    exact = server.document(
        "query", sql="SELECT 9007199254740993, 9e999, x'00ff', :absent", **{":absent": ""}
    )
    assert exact["rows"] == [["9007199254740993", "inf", "00ff", None]]


def test_the_console_knows_every_view_and_named_query(demo, server):
    schema = server.document("schema")
    public = demo.column("SELECT name FROM sqlite_master WHERE type = 'view' AND name NOT GLOB '_*'")
    documented = {view["name"]: [it["name"] for it in view["columns"]] for view in schema["views"]}
    assert documented == {view: demo.column("SELECT name FROM pragma_table_info(?)", view) for view in public}
    assert [it["name"] for it in schema["queries"]] == [it["name"] for it in demo.json("query", "--list")]


def test_rows_are_limited(server):
    result = server.document("query", sql=f"{ENDLESS} SELECT i FROM n")
    assert (len(result["rows"]), result["isCut"]) == (10_000, True)


@pytest.mark.skipif(is_sanitized(), reason="the sanitizer aborts where an allocation fails")
def test_memory_is_limited(server):
    for sql in ["SELECT length(randomblob(200e6))", f"{ENDLESS} SELECT randomblob(1e6) FROM n ORDER BY 1"]:
        status, text = server.ask("query", sql=sql)
        assert (status, "more than 64 MB" in text) == (400, True), text
    assert server.document("query", sql="SELECT 1")["rows"] == [[1]]


def test_a_slow_query_is_stopped_and_holds_up_no_one(demo):
    with serving(demo, "--query-seconds", 4) as limited:
        answers = []
        slow = threading.Thread(
            target=lambda: answers.append(limited.ask("query", sql=f"{ENDLESS} SELECT count(*) FROM n"))
        )
        slow.start()
        time.sleep(0.2)
        assert limited.document("query", sql="SELECT 2")["rows"] == [[2]]
        assert len(limited.document("runs")["runs"]) == 12
        assert answers == []
        slow.join()
    assert (answers[0][0], "stopped after 4 s" in answers[0][1]) == (400, True)


def test_a_reader_that_hangs_up_does_no_harm(server):
    for _ in range(3):
        with socket.create_connection(("127.0.0.1", server.parts.port)) as connection:
            connection.sendall(f"GET {server.parts.path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    assert server.request(server.parts.path)[0] == 200


def test_slow_connections_without_the_token_keep_nobody_out(server):
    address = ("127.0.0.1", server.parts.port)
    beginnings = [b"", b"GET /", b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999\r\n\r\n{"]
    with contextlib.ExitStack() as stack:
        slow = [stack.enter_context(socket.create_connection(address, 60)) for _ in range(100)]
        for number, connection in enumerate(slow):
            connection.sendall(beginnings[number % 3])
        assert len(server.document("runs")["runs"]) == 12
        assert select.select(slow, [], [], 0)[0] == []  # it did not have to wait for their end

        for _ in range(400):
            stack.enter_context(socket.create_connection(address, 60))
        assert len(server.document("runs")["runs"]) == 12
        assert slow[0].recv(12) == b""  # too many, so the oldest were cut off


def test_a_request_that_is_too_large_or_no_http_is_refused(server):
    assert server.request(f"{server.parts.path}api/runs", " " * (2 << 20))[0] == 413
    with socket.create_connection(("127.0.0.1", server.parts.port), 60) as connection:
        connection.sendall(b"hello\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 400"


def test_runs_are_filtered_and_paged(builds):
    builds.add_series([1.0] * 52, "--branch", "main")
    builds.add("tagged", [launch(ms=2)], "--tag", "suite=big", "--commit", "4f2a9c1")
    with serving(builds.cli) as served:

        def names(**filters):
            return [run["name"] for run in served.document("runs", **filters)["runs"]]

        older = {"from": served.document("runs")["older"]}
        assert names() + names(**older) == [run["name"] for run in reversed(builds.cli.json("runs"))]
        assert [served.document("runs", **older)[it] for it in ("older", "newer")] == [None, ""]
        assert names(tag="suite=big") == names(tag="suite") == names(search="4F2A") == ["tagged"]
        assert names(branch="main")[0] == "r51"
        assert names(gpu="another") == names(branch="main", tag="suite") == []


def test_a_database_of_an_older_format_is_followed_and_left_as_it_is(tmp_path, builds):
    old = unpacked(tmp_path, 1)
    before = old.db.read_bytes()
    with serving(old) as served:
        count = len(served.document("runs")["runs"])
        assert served.document("query", sql="SELECT count(*) FROM runs")["rows"] == [[count]]
        assert old.db.read_bytes() == before
        old("ingest", builds.write("new", [launch()]))
        assert len(served.document("runs")["runs"]) == count + 1
