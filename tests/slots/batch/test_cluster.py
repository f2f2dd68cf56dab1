import gzip
import os
import signal
import socket
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from commands import RULES, postings, rapier, write_lines
from hypothesis import given
from hypothesis import strategies as st

distributed = pytest.importorskip("distributed")

from slots.batch import cluster, partitions  # noqa: E402
from slots.batch.parts import Parts  # noqa: E402
from slots.formats import ReadOptions, json_lines, sources  # noqa: E402


@pytest.fixture(scope="module")
def scheduler():
    """A real scheduler, with two worker processes that are restarted if they die."""
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as running:
        yield running.scheduler_address


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.rules").write_text(RULES)
    write_lines(Path("in.jsonl"), postings(400))


def extract(address, *arguments):
    return rapier("extract", "m.rules", *arguments, "--cluster", address, "--partition-size", 0.01)


def locally(*inputs):
    return rapier("extract", "m.rules", *inputs).out


def joined(folder):
    return "".join(path.read_text("utf-8") for path in sorted(Path(folder).iterdir()))


def test_with_a_worker_killed_midway_each_document_appears_once(scheduler, tmp_path):
    def die_once_before_publishing():
        publish = Parts.publish

        def publish_or_die(parts, *arguments):
            if parts.path == str(tmp_path / "out") and len(parts.finished()) >= 3:
                with suppress(FileExistsError):
                    (tmp_path / "killed").touch(exist_ok=False)
                    os.kill(os.getpid(), signal.SIGKILL)
            publish(parts, *arguments)

        Parts.publish = publish_or_die

    write_lines(Path("in.jsonl"), postings(2_000))
    with distributed.Client(scheduler, set_as_default=False) as client:
        client.run(die_once_before_publishing)
    assert extract(scheduler, "in.jsonl", "-o", "out").status == 0
    assert Path("killed").exists()
    assert joined("out") == locally("in.jsonl")


def test_a_rerun_does_only_what_is_missing_and_remembers_errors(scheduler):
    write_lines(Path("in.jsonl"), [*postings(400), "{broken"])
    assert "in.jsonl:401" in extract(scheduler, "in.jsonl", "-o", "out").err
    first, *others = sorted(Path("out").iterdir())
    before = [path.stat().st_ino for path in others]
    first.rename("out/.unfinished-1")
    ran = extract(scheduler, "in.jsonl", "-o", "out")
    assert ran.status == 1 and f"{len(others)} of {len(others) + 1} partitions" in ran.err
    assert [path.stat().st_ino for path in others] == before
    assert joined("out") == locally("in.jsonl")


@pytest.mark.parametrize(
    ("name", "old", "new"), [("m.rules", "+2.0", "+2.1"), ("in.jsonl", "$399", "$400")]
)
def test_parts_of_another_model_or_input_are_not_mixed_in(scheduler, name, old, new):
    extract(scheduler, "in.jsonl", "-o", "out")
    before = joined("out")
    Path(name).write_text(Path(name).read_text().replace(old, new))
    assert extract(scheduler, "in.jsonl", "-o", "out").failed_with("another model")
    assert joined("out") == before
    # The parts on the way to one file are only scratch.
    Path("out").rename("out.jsonl.parts")
    assert extract(scheduler, "in.jsonl", "-o", "out.jsonl").status == 0
    assert Path("out.jsonl").read_text("utf-8") == locally("in.jsonl")
    assert not Path("out.jsonl.parts").exists()


def test_mixed_inputs_give_the_local_result_in_one_file(scheduler, datasets):
    Path("more.jsonl.gz").write_bytes(gzip.compress(Path("in.jsonl").read_bytes()))
    Path("rows.csv").write_text('id,text\n7,"In Reno, for $7."\n')
    inputs = (datasets / "job-postings/new", "in.jsonl", "more.jsonl.gz", "rows.csv")
    assert extract(scheduler, *inputs, "-o", "out.jsonl.gz").status == 0
    assert gzip.decompress(Path("out.jsonl.gz").read_bytes()).decode() == locally(*inputs)


def test_input_and_output_go_through_fsspec(scheduler, tmp_path):
    Path("a.txt").write_text("Based in Reno, for $7.")
    with zipfile.ZipFile("all.zip", "w") as archive:
        archive.write("a.txt", "docs/a.txt")
        archive.write("in.jsonl", "docs/in.jsonl")
    ran = extract(scheduler, f"zip://docs::{tmp_path}/all.zip", "-o", f"file://{tmp_path}/out")
    assert (ran.status, ran.err) == (0, "")
    assert joined("out") == locally("a.txt", "in.jsonl")


def test_local_starts_a_cluster():
    assert extract("local", "in.jsonl", "-o", "out.jsonl", "--jobs", 1).status == 0
    assert Path("out.jsonl").read_text("utf-8") == locally("in.jsonl")


def test_what_cannot_work_is_refused(monkeypatch):
    assert extract("local", "in.jsonl").failed_with("Give -o")
    assert extract("local", "in.jsonl", "-o", "out.csv").failed_with("JSON Lines")
    assert extract("local", "in.jsonl", "-o", "in.jsonl").failed_with("among the inputs")
    assert extract("local", "nowhere://x", "-o", "out").failed_with("nowhere")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert extract(address, "in.jsonl", "-o", "out").failed_with("no Dask scheduler")


@given(
    st.lists(st.sampled_from([b"", b" ", b"{}\r", b"x" * 30])), st.booleans(), st.integers(1, 50)
)
def test_ranges_hold_each_line_once_with_its_number(lines, ended, size):
    Path("in.jsonl").write_bytes(b"\n".join([b'\xef\xbb\xbf{"text": ""}', *lines]) + b"\n" * ended)
    options = ReadOptions()
    divided = partitions.divide(partitions.list_files(["in.jsonl"], options, print), options, size)
    numbered = partitions.numbered(divided, [partitions.survey(each)[1] for each in divided])
    found = [item for each in numbered for item in partitions.read_partition(each, options, True)]
    expected = [(line.strip(), number) for number, line in json_lines(sources("in.jsonl")[0])]
    assert [(line.strip(), number) for line, number, _ in found] == expected
