"""One database for several hosts and users. Two bindfs mounts of one folder stand in for two hosts.

The second has a pid namespace of its own, so that it cannot tell whether a process of the first has ended.
"""

import concurrent.futures
import contextlib
import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import profdb
import pytest
from harness import PROGRAM, Profdb, is_running, outside_environment, wait_until
from server import serving
from test_released_formats import unpacked

from synthetic import Launch, write_report

OWNER, COLLEAGUE, TEAM = 61001, 61002, 61000
# Its first row comes at once; the rest waits until somebody reads the pipe.
LONG_QUERY = [
    "query",
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000) "
    "SELECT i, hex(zeroblob(100)), (SELECT count(*) + 0 * i FROM actions) AS launches FROM n",
    "--format",
    "csv",
]
ENDLESS = """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
             SELECT hex(zeroblob(1000)), (SELECT count(*) FROM actions) FROM n WHERE i < 9"""


def report(folder, name, launches=1):
    return write_report(folder / f"{name}.ncu-rep", [Launch(name)] * launches)


def names(cli):
    return sorted(run["name"] for run in cli.json("runs"))


class Contained(Profdb):
    """Each command runs in a new pid namespace. Killing it kills all that it has started."""

    launcher = ("unshare", "--map-current-user", "--pid", "--mount-proc", "--kill-child")


@pytest.fixture
def hosts(tmp_path):
    if not shutil.which("bindfs"):
        pytest.skip("bindfs is not on PATH")
    if subprocess.run([*Contained.launcher, "true"], capture_output=True).returncode != 0:
        pytest.skip("this system does not let a test make a pid namespace")
    (tmp_path / "server").mkdir()
    with contextlib.ExitStack() as mounts:
        for host in "ab":
            (tmp_path / host).mkdir()
            options = "attr_timeout=0,entry_timeout=0,negative_timeout=0"
            command = ["bindfs", "--no-allow-other", "-o", options, tmp_path / "server", tmp_path / host]
            mounted = subprocess.run(command, capture_output=True, text=True, env=outside_environment())
            if mounted.returncode != 0:
                pytest.skip(f"this system does not let a test mount with FUSE: {mounted.stderr.strip()}")
            mounts.callback(subprocess.run, ["fusermount", "-uz", tmp_path / host], env=outside_environment())
        yield Profdb(tmp_path, "a/profdb.sqlite"), Contained(tmp_path, "b/profdb.sqlite")


@contextlib.contextmanager
def reading(cli):
    """A process that is in the middle of a query, which never ends."""
    with cli.start("query", ENDLESS, "--format", "csv") as process:
        try:
            assert process.stdout.readline()
            yield process
        finally:
            process.kill()


def kill_whole(process):
    """With the watcher that would give its turn back."""
    for status in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):
            if f"\nPPid:\t{process.pid}\n" in status.read_text():
                os.kill(int(status.parent.name), signal.SIGKILL)
                wait_until(lambda pid=status.parent.name: not is_running(pid))
    process.kill()
    process.wait()


def waits(process):
    return b"waiting, because" in process.stderr.readline()


def test_hosts_that_ingest_at_once_lose_nothing(hosts, tmp_path):
    files = [report(tmp_path, f"k{i:02}", 20) for i in range(16)]
    with contextlib.ExitStack() as stack:
        processes = [stack.enter_context(hosts[i % 2].start("ingest", file)) for i, file in enumerate(files)]
        errors = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0] * 16, errors
    assert names(hosts[0]) == names(hosts[1]) == [file.stem for file in files]
    hosts[0]("check")


def test_a_host_that_waits_says_for_whom_and_newcomers_queue_behind_it(hosts, tmp_path):
    a, b = hosts
    a("ingest", report(tmp_path, "first"))
    with reading(a) as holder:
        a("ingest", report(tmp_path, "same"))  # nobody waits yet
        with b.start("ingest", report(tmp_path, "other")) as waiter:
            assert f"waiting, because process {holder.pid} (profdb) of" in waiter.stderr.readline().decode()
            with a.start("query", "SELECT count(*) FROM runs", "--format", "csv") as newcomer:
                assert waits(newcomer)
                holder.terminate()
                assert (waiter.wait(60), newcomer.communicate()[0].split()[-1]) == (0, b"3")


def test_a_waiter_that_is_killed_holds_nobody_up_for_long(hosts, tmp_path):
    a, b = hosts
    a("ingest", report(tmp_path, "first"))
    with reading(a):
        with b.start("runs") as waiter:
            assert waits(waiter)
            kill_whole(waiter)
        assert names(a) == ["first"]
    assert names(b) == ["first"]
    assert list((tmp_path / "server/profdb.sqlite-lock").iterdir()) == []


def test_what_a_holder_starts_does_not_queue_behind_those_who_wait_for_the_holder(hosts, tmp_path):
    a, b = hosts
    a("ingest", report(tmp_path, "first"))
    (tmp_path / "Mine.py").write_text(
        "import os, subprocess, time\n"
        "def get_identifier(): return 'Mine'\n"
        "def apply(handle):\n"
        f"    open('{tmp_path}/started', 'w').close()\n"
        f"    while not os.path.exists('{tmp_path}/go'): time.sleep(0.01)\n"
        f"    subprocess.run('{PROGRAM} runs > {tmp_path}/runs; true', shell=True)\n"
    )
    with a.start("rules", "run", "--rules", "Mine.py") as rules:
        wait_until((tmp_path / "started").exists)
        with b.start("runs") as waiter:
            assert waits(waiter)
            (tmp_path / "go").touch()
            assert (rules.wait(120), waiter.wait(120)) == (0, 0)
    assert "first" in (tmp_path / "runs").read_text()


def test_a_notebook_that_is_never_idle_lets_another_host_in(hosts, tmp_path):
    a, b = hosts
    a("ingest", report(tmp_path, "first"))
    with profdb.open(a.db) as database, b.start("ingest", report(tmp_path, "second")) as other:
        wait_until(lambda: len(database.runs()) == 2)
        assert other.wait(60) == 0


def test_a_server_whose_requests_overlap_lets_another_host_in(hosts, tmp_path):
    a, b = hosts
    a("ingest", report(tmp_path, "first"))
    with serving(a) as server, concurrent.futures.ThreadPoolExecutor(8) as pool:
        browsers = [
            pool.submit(wait_until, lambda: len(server.document("runs")["runs"]) == 2) for _ in range(8)
        ]
        b("ingest", report(tmp_path, "second"))
        for browser in browsers:
            browser.result()


@pytest.mark.parametrize("errors", [subprocess.DEVNULL, subprocess.STDOUT])
def test_a_pager_does_not_keep_the_turn(hosts, tmp_path, errors):
    a, b = hosts
    a("ingest", report(tmp_path, "first"))
    expected = a(*LONG_QUERY).stdout.encode()
    with a.start(*LONG_QUERY, stderr=errors, bufsize=0) as paged:
        first_line = paged.stdout.readline()
        b("ingest", report(tmp_path, "second"))
        assert paged.poll() is None
        assert first_line + paged.communicate()[0] == expected
    assert expected.split()[1:] == [b"%d,%s,1" % (i, b"00" * 100) for i in range(1, 3001)]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_process_that_dies_gives_its_turn_back(hosts, tmp_path, how):
    hosts[0]("ingest", report(tmp_path, "first"))
    turn = tmp_path / "server/profdb.sqlite-lock/turn"
    with reading(hosts[0]) as holder:
        assert turn.exists()
        holder.send_signal(how)
        assert holder.wait(60) == -how
    assert how == signal.SIGKILL or not turn.exists()
    wait_until(lambda: not turn.exists())


def test_a_command_that_waits_for_its_turn_ends_at_a_signal(hosts, tmp_path):
    a, b = hosts
    a("ingest", report(tmp_path, "first"))
    with reading(b), a.start("runs") as waiter:
        assert waits(waiter)
        waiter.terminate()
        assert waiter.wait(60) == -signal.SIGTERM
        assert [entry.name for entry in (tmp_path / "server/profdb.sqlite-lock").iterdir()] == ["turn"]


@pytest.mark.parametrize("job", [Profdb, Contained])
@pytest.mark.parametrize("other_host", ["waits", "comes later"])
def test_the_turn_of_a_job_that_was_killed_whole_is_cleared_by_its_own_host(
    hosts, tmp_path, job, other_host, request
):
    a, b = hosts
    a("ingest", report(tmp_path, "first"))
    turn = tmp_path / "server/profdb.sqlite-lock/turn"
    with reading(job(tmp_path, "a/profdb.sqlite")) as holder:
        # Or the other host could get the number of this pid namespace, and so see that the job has ended.
        namespace = os.open(f"/proc/{holder.pid}/ns/pid_for_children", os.O_RDONLY)
        request.addfinalizer(lambda: os.close(namespace))
        kill_whole(holder)
    assert turn.exists()
    if other_host == "waits":
        with b.start("runs") as waiter:
            assert waits(waiter)
            assert names(a) == ["first"]
            assert waiter.wait(60) == 0
    else:
        assert names(a) == ["first"]
    assert not turn.exists()


def test_the_turn_of_a_suspended_job_in_another_container_is_not_cleared(hosts, tmp_path):
    a, _ = hosts
    a("ingest", report(tmp_path, "first"))
    with reading(a) as holder:
        holder.send_signal(signal.SIGSTOP)
        assert names(Contained(tmp_path, "a/profdb.sqlite")) == ["first"]
        assert len(list(tmp_path.glob("server/*-lock/turn/*/*"))) == 1


def test_the_turn_of_a_dead_host_is_named_with_the_remedy(cli):
    cli("ingest", report(cli.folder, "first"))
    turn = cli.folder / "profdb.sqlite-lock/turn"
    (turn / "host-key/node7,alice,profdb,4711,1,1,another-kernel").mkdir(parents=True)
    with cli.start("runs") as waiter:
        message = waiter.stderr.readline().decode()
        shutil.rmtree(turn)
        assert waiter.wait(60) == 0
    assert "process 4711 (profdb) of alice on node7" in message
    assert f"remove the folder {turn}" in message


def test_the_turn_of_a_dead_process_of_this_machine_is_cleared(cli):
    cli("ingest", report(cli.folder, "first"), env={"PROFDB_NETWORK": "1"})
    turn = cli.folder / "profdb.sqlite-lock/turn"
    with reading(cli) as process:
        (holder,) = turn.glob("*/*")
        process.terminate()
        process.wait()
    (turn / "another-mount" / holder.name).mkdir(parents=True)
    assert names(cli) == ["first"]
    assert not turn.exists()


def test_an_open_notebook_or_tracer_keeps_no_host_out(hosts, tmp_path):
    a, b = hosts
    a("ingest", report(tmp_path, "first"))
    with profdb.open(a.db) as database, profdb.EventTracing(a.db, run="traced") as tracing:
        action = database.action(1)
        b("ingest", report(tmp_path, "second"))
        tracing.record("renderer", 1, "pixels", 7)
        tracing.end_frame()
        assert action.name() == "first"
        assert {run.name for run in database.runs()} == {"first", "second", "traced"}
    assert b.json("query", "SELECT value FROM events") == [{"value": 7}]


def test_python_rules_run_on_a_network_file_system(hosts, tmp_path):
    hosts[0]("ingest", report(tmp_path, "first", 4))
    (tmp_path / "Mine.py").write_text(
        "import NvRules\n"
        "def get_identifier(): return 'Mine'\n"
        "def apply(handle): NvRules.get_context(handle).frontend().message('seen')\n"
    )
    hosts[0]("rules", "run", "--rules", "Mine.py", "--jobs", "2")
    assert len(hosts[1].json("query", "SELECT 1 FROM findings WHERE rule = 'Mine'")) == 4


def test_a_local_disk_needs_no_turns(cli):
    cli("ingest", report(cli.folder, "first"))
    assert not (cli.folder / "profdb.sqlite-lock").exists()


def test_a_writer_that_waits_says_so(cli):
    cli("ingest", report(cli.folder, "first"))
    with contextlib.closing(sqlite3.connect(cli.db, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        with cli.start("ingest", report(cli.folder, "second")) as waiter:
            message = waiter.stderr.readline().decode()
            other.execute("ROLLBACK")
            assert waiter.wait(60) == 0
    assert "waiting, because another program is writing to it" in message


@pytest.mark.parametrize(("umask", "mode"), [(0o002, 0o664), (0o022, 0o644), (0o077, 0o600)])
def test_new_files_honour_the_umask(cli, umask, mode):
    cli("ingest", report(cli.folder, "first"), umask=umask)
    assert {file.stat().st_mode & 0o777 for file in cli.folder.glob("profdb.sqlite*")} == {mode}


class User(Profdb):
    """The command line as another user, who belongs to the team."""

    def __init__(self, folder, uid):
        super().__init__(folder)
        self.identity = {"user": uid, "group": uid, "extra_groups": [TEAM], "umask": 0o022}

    def start(self, *args, **options):
        return super().start(*args, executable=self.folder.parent / "profdb", **self.identity, **options)

    def shell(self, sql):
        command = ["sqlite3", self.db, sql]
        return subprocess.check_output(command, text=True, env=outside_environment(), **self.identity).strip()


@pytest.fixture(scope="module")
def public_folder():
    """Holds the program, as other users may not be let into the build folder."""
    try:
        subprocess.run(["true"], user=OWNER, group=OWNER, extra_groups=[TEAM], check=True)
    except OSError:
        pytest.skip("this system does not let a test act as other users")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        shutil.copy(PROGRAM, folder)
        yield Path(folder)


@pytest.fixture
def users(public_folder):
    """The owner of a folder and a database in it, and a colleague."""
    folder = Path(tempfile.mkdtemp(dir=public_folder))
    os.chown(folder, OWNER, TEAM)
    folder.chmod(0o755)
    owner = User(folder, OWNER)
    owner("ingest", report(folder, "first", 300))
    return owner, User(folder, COLLEAGUE)


@pytest.mark.parametrize("folder_mode", [0o755, 0o775, 0o1777], ids=oct)
def test_a_colleague_who_reads_locks_nobody_out(users, folder_mode):
    owner, colleague = users
    owner.folder.chmod(folder_mode)
    assert colleague.shell("SELECT name FROM runs") == "first"
    assert names(colleague) == ["first"]
    owner.shell("SELECT * FROM runs")  # which removes -wal and -shm
    assert names(colleague) == ["first"]
    assert COLLEAGUE not in {file.stat().st_uid for file in owner.folder.iterdir()}
    owner("ingest", report(owner.folder, "second"))
    assert names(colleague) == ["first", "second"]


def test_the_owner_replaces_what_a_colleagues_shell_left(users):
    owner, colleague = users
    owner.folder.chmod(0o775)
    for command in (["runs"], ["ingest", report(owner.folder, "second")]):
        owner.shell("SELECT * FROM runs")
        colleague.shell("SELECT * FROM runs")
        assert Path(f"{owner.db}-shm").stat().st_uid == COLLEAGUE
        owner(*command)
    assert names(colleague) == ["first", "second"]


def test_what_cannot_be_replaced_is_named_with_the_remedy(users):
    owner, colleague = users
    os.chown(owner.folder, 0, 0)
    owner.folder.chmod(0o1777)
    owner.shell("SELECT * FROM runs")
    colleague.shell("SELECT * FROM runs")
    assert names(owner) == ["first"]
    assert "have their owner run" in owner("ingest", report(owner.folder, "second"), status=2).stderr


@pytest.mark.parametrize("side_files", ["kept", "removed"])
def test_a_reader_who_cannot_write_the_folder_sees_one_state_while_the_owner_writes(users, side_files):
    owner, colleague = users
    if side_files == "removed":
        owner.shell("SELECT * FROM runs")
    with colleague.start(*LONG_QUERY, bufsize=0) as reader:
        reader.stdout.readline()
        owner("ingest", report(owner.folder, "second"))
        owner("rm", "first")
        rows, errors = reader.communicate()
    assert (reader.returncode, errors) == (0, b"")
    assert [row.rpartition(b",")[2] for row in rows.split()] == [b"300"] * 3000


def test_opening_the_file_to_the_team_is_enough(users):
    owner, colleague = users
    owner.folder.chmod(0o775)
    os.chown(owner.db, OWNER, TEAM)
    owner.db.chmod(0o664)
    colleague("ingest", report(owner.folder, "second"))
    with reading(colleague):
        owner("ingest", report(owner.folder, "third"))
    assert names(owner) == ["first", "second", "third"]


def test_a_colleague_reads_a_database_of_several_hosts(users):
    owner, colleague = users
    owner("runs", env={"PROFDB_NETWORK": "1"})
    assert names(colleague) == ["first"]  # without a turn, through a copy
    os.chown(owner.db, OWNER, TEAM)
    owner("runs")
    with reading(colleague):
        assert len(list(owner.folder.glob("*-lock/turn/*/*"))) == 1
    owner("ingest", report(owner.folder, "second"))


@pytest.mark.parametrize("mode", [0o444, 0o644], ids=oct)
def test_a_format_1_file_that_cannot_be_written_is_read(users, mode):
    _, colleague = users
    old = unpacked(colleague.folder, 1).db
    old.chmod(mode)
    assert "build-11" in colleague("runs", "--db", old).stdout
    assert (
        "check that its folder exists, and the permissions"
        in colleague("rm", "odd", "--db", old, status=2).stderr
    )
