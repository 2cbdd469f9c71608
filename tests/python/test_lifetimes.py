"""Misuse gives an exception or works. It never crashes or hangs."""

import gc
import multiprocessing
import os
import pickle
import random
import signal
import subprocess
import sys
import threading
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

import scenedb
from parts import Health, names, needs_formats, needs_sql, on_another_thread


def open_everything(path):
    db = scenedb.open(path, relaxed=True)
    db.execute("create /A/Child")
    batch, runtime = db.batch(), db.runtime()
    batch.create("B", db.find("/A"))
    ticket = batch.submit()
    runtime.register(Health, added=lambda call: runtime)
    db.world_matrices()
    followers = [db.subscribe(), db.watch("//*")]
    followers[0].fileno()
    return [db, batch, runtime, ticket, *followers, db.find("/A"), db.read(), db.write()]


def test_any_order_of_collection(db):
    shuffler = random.Random(1)
    for round in range(12):
        objects = open_everything(db.path)
        database = weakref.ref(objects[0])
        shuffler.shuffle(objects)
        if round % 2:
            objects.append(objects)
        else:
            while objects:
                objects.pop()
        del objects
        on_another_thread(gc.collect) if round % 4 == 1 else gc.collect()
        assert database() is None
    assert len(db.select("/A/B")) == 12


def test_use_after_close(db):
    database, batch, runtime, _, commits, live, entity, reader, writer = open_everything(db.path)
    database.close()
    database.close()
    for attempt in [
        database.read,
        database.write,
        database.runtime,
        batch.submit,
        runtime.update,
        commits.poll,
        commits.fileno,
        live.poll,
        writer.commit,
        lambda: entity.name,
        lambda: reader.execute("count //*"),
        lambda: database.execute("count //*"),
        lambda: database.sql("select 1"),
    ]:
        with pytest.raises(scenedb.MisuseError, match="closed"):
            attempt()
    assert list(commits) == []


def test_a_write_that_was_closed_under_with_does_not_pass_for_committed(db):
    with pytest.raises(scenedb.MisuseError, match="closed"), db.write() as txn:
        txn.create("Lost")
        on_another_thread(db.close)


def test_a_write_stays_on_its_thread(db):
    with db.write() as txn:
        txn.create("A")
        for attempt in (txn.commit, txn.create):
            with pytest.raises(scenedb.MisuseError, match="thread"):
                on_another_thread(attempt)
    assert names(db.roots) == ["A"]


def write_much(scene):
    """More than the write buffer holds."""
    for _ in range(5):
        scene.set_fields(scene.create(), "Blob", {"data": bytes(16 << 20)})


@pytest.mark.parametrize("ending", ["collect", "rollback", "close", "close after begin"])
def test_another_thread_may_end_a_large_write(db, ending):
    db.execute("component Blob { data: bytes }")
    writer = scenedb.open(db.path)
    held = [writer.execute("begin") if ending == "close after begin" else writer.write()]
    write_much(writer)
    if ending == "collect":
        on_another_thread(held.clear)
    else:
        on_another_thread(held[0].rollback if ending == "rollback" else writer.close)
    on_another_thread(db.create, "After")
    assert names(db.roots) == ["After"]


def test_a_large_write_whose_thread_has_ended_blocks_nobody(db):
    db.execute("component Blob { data: bytes }")

    def begin():
        txn = db.write()
        write_much(txn)
        return txn

    on_another_thread(begin).rollback()
    db.create("After")
    assert names(db.roots) == ["After"]


def test_a_forgotten_snapshot_is_named(db):
    assert db.stats().oldest_reader_process is None and len(db.stats()) == 8
    db.create()
    with db.read(), pytest.warns(scenedb.SceneWarning, match=f"process {os.getpid()} "):
        for _ in range(1100):
            db.create()
        stats = db.stats()
    assert (stats.oldest_reader_revision, stats.oldest_reader_process) == (1, os.getpid())


def test_threads_share_a_database_and_a_snapshot(level):
    level.create_many(2000)

    def work(number):
        level.execute("set #enemy Health.max = Health.max + 1")
        return len(snapshot.execute("find /*")), snapshot.find("/Level/Goblin")[Health].max

    with level.read() as snapshot, ThreadPoolExecutor(4) as pool:
        assert set(pool.map(work, range(20))) == {(2001, 100)}
    assert level.find("/Level/Goblin")[Health].max == 120


@needs_formats
def test_closing_during_a_call(db):
    db.create_many(20_000)
    with db.read() as txn:
        reports = []

        def meddle(done, total):
            if not reports:
                with pytest.raises(scenedb.MisuseError, match="middle of another call"):
                    txn.find("/A")
                on_another_thread(db.close)
            reports.append(done)

        assert txn.export_file("all.jsonl", progress=meddle) == 20_000
        assert reports and txn.closed


@pytest.mark.parametrize(
    "wait",
    ["query", pytest.param("sql", marks=needs_sql), "write", "statement", "commit", "ticket"],
)
def test_ctrl_c(db, wait):
    """The signal comes from another thread, which also shows that the GIL is released."""
    db.create_many(50_000, nesting=range(-1, 49_999))
    waiter = scenedb.open(db.path, timeout=None)
    endless = "with recursive n(x) as (select 1 union all select x from n) select count(*) from n"
    batch = waiter.batch()
    batch.create()
    attempt = {
        "query": lambda: waiter.execute("count //*[len(locator()) < 0]"),
        "sql": lambda: waiter.sql(endless),
        "write": waiter.write,
        "statement": lambda: waiter.execute("create /A"),
        "commit": lambda: next(waiter.subscribe()),
        "ticket": lambda: batch.submit().wait(),
    }[wait]
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.1, signal.raise_signal, (signal.SIGINT,))
    with ThreadPoolExecutor(1) as other, waiter:
        held = other.submit(db.write).result()
        try:
            with pytest.raises(KeyboardInterrupt):
                timer.start()
                attempt()
        finally:
            timer.cancel()
            signal.signal(signal.SIGINT, previous)
            held.rollback()
        assert waiter.execute("count //*").scalar() >= 50_000


def create_in_child(path, name):
    with scenedb.open(path) as db:
        return db.execute(f"create /{name}; find /{name}").one()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="nothing forks here")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_opens_the_file_again(db):
    objects = open_everything(db.path)

    def child():
        for attempt in (objects[0].read, objects[-1].commit, objects[3].wait, objects[4].poll):
            with pytest.raises(scenedb.MisuseError, match="parent process"):
                attempt()
        objects[0].close()
        objects.clear()
        gc.collect()
        create_in_child(db.path, "Child")

    process = multiprocessing.get_context("fork").Process(target=child)
    objects[-1].create("Parent")
    process.start()
    objects[-1].commit()
    process.join(60)
    objects[0].close()
    assert process.exitcode == 0 and db.find("/Child") and db.find("/Parent")
    db.check()


def test_a_spawned_pool(db):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(create_in_child, (db.path, "A")).locator == "/A"
        with pytest.raises(scenedb.QuerySyntaxError, match="line 1"):
            pool.apply(create_in_child, (db.path, "["))
    for unsendable in (db, db.read(), db.find("/A"), db.batch()):
        with pytest.raises(TypeError, match="cannot be pickled"):
            pickle.dumps(unsendable)


def test_exit_flushes_batches_and_leaves_threads(db):
    script = """
import threading, scenedb
db = scenedb.open("level.scndb")
threading.Thread(target=list, args=[db.subscribe()], daemon=True).start()
batch = db.batch()
batch.create("Last")
batch.submit()
left_open = db.read()
"""
    ended = run_script(script)
    assert (ended.returncode, ended.stderr, names(db.roots)) == (0, "", ["Last"])


def run_script(script):
    return subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=60
    )


@pytest.mark.parametrize("timeout", [5, None])
@pytest.mark.parametrize(
    "open_write",
    [
        'db.execute("begin; create /Lost")',
        "held = db.write()",
        'other = scenedb.open(db.path); other.execute("begin; create /Lost")',
        "other = scenedb.open(db.path); held = other.write()",
        "pool = ThreadPoolExecutor(1); held = pool.submit(db.write).result()",
    ],
)
def test_exit_rolls_back_the_write_that_is_in_a_batchs_way(db, open_write, timeout):
    ended = run_script(f"""
import scenedb
from concurrent.futures import ThreadPoolExecutor
db = scenedb.open("level.scndb", timeout={timeout})
{open_write}
batch = db.batch()
batch.create("Last")
batch.submit()
""")
    assert (ended.returncode, ended.stderr, names(db.roots)) == (0, "", ["Last"])


@pytest.mark.parametrize("closing", [True, False])
def test_closing_or_collecting_after_begin_commits_the_batch(db, closing):
    other = scenedb.open(db.path, timeout=2)
    other.execute("begin; create /Lost")
    batch = other.batch()
    batch.create("Last")
    batch.submit()
    if closing:
        other.close()
    del other, batch
    gc.collect()
    assert names(db.roots) == ["Last"]


def test_a_failed_batch_that_nobody_waited_for_is_a_warning(db):
    with db.write():
        ended = run_script("""
import scenedb
batch = scenedb.open("level.scndb", timeout=0).batch()
batch.create("Last")
batch.submit()
""")
    assert "SceneWarning: a batch submitted to" in ended.stderr
    batch = db.batch()
    batch.rename(99, "Nobody")
    batch.submit()
    with pytest.warns(scenedb.SceneWarning, match="failed: .*99"):
        db.close()


def test_calls_count_their_references_to_none(db):
    """Before Python 3.12, a None that is given out uncounted is freed in the end."""
    db.execute("component Target { entity: entity }; create /A Target")

    def references_after(rounds):
        for _ in range(rounds):
            db.execute("find /A select null, Target.entity")
            assert db.find("/A")["Target"]["entity"] is None
        gc.collect()
        return sys.getrefcount(None)

    first = references_after(10)
    assert abs(references_after(500) - first) < 100


def test_calls_leak_no_objects(level):
    def work():
        with level.write() as txn:
            goblin = txn.one("/Level/Goblin")
            goblin.set(goblin[Health])
            txn.meta["list"] = [goblin, "text", [b"x"]]
            txn.execute("find [Health.hp in $l] select name(), tags(), parent()", l=[5, 30])
            txn.column("Health.hp"), txn.fields(Health), txn.log(), goblin.tags.instances()
            for wrong in (lambda: txn.select("["), lambda: goblin.set(Health("x"))):
                with pytest.raises(scenedb.Error):
                    wrong()
            txn.rollback()

    def blocks_after(rounds):
        for _ in range(rounds):
            work()
        gc.collect()
        return len(tracemalloc.take_snapshot().traces)

    work()
    tracemalloc.start()
    try:
        first = blocks_after(20)
        assert blocks_after(100) - first < 100
    finally:
        tracemalloc.stop()
