import os
import signal
from pathlib import Path

import pytest
from commands import RULES, postings, rapier, write_lines

from rapier import RapierError
from rapier.rules import parse_model
from slots.batch import Job, work
from slots.batch.processes import in_processes

JOB = Job(parse_model(RULES))


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_jobs_do_not_change_the_output(suffix, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(work, "BATCH_BYTES", 3000)
    Path("m.rules").write_text(RULES)
    write_lines(Path("a.jsonl"), [*postings(300), "{broken", *postings(5)])
    Path("b.txt").write_text("Based in Reno, for $7.")
    Path("c.txt").write_bytes(b"\xff\xfe\xff")
    Path("d.json").write_text('[{"text": "$8"}, {"text": "$9"}]')
    inputs = ("a.jsonl", "b.txt", "c.txt", "d.json")
    one, three = (
        rapier("extract", "m.rules", *inputs, "-o", f"{n}.{suffix}", "-j", n) for n in (1, 3)
    )
    assert one == three and one.status == 1 and "2 documents could not be read" in one.err
    assert Path(f"1.{suffix}").read_bytes() == Path(f"3.{suffix}").read_bytes()
    assert len(Path(f"3.{suffix}").read_bytes().splitlines()) == 310 + (suffix == "csv")


def echo(worker, batch):
    if batch == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if batch == "refuse":
        raise RapierError("refused")
    return batch


def test_results_keep_their_order_and_the_reader_stays_close():
    read = []
    batches = (read.append(n) or bytes([n]) * 300_000 for n in range(60))
    for n, result in enumerate(in_processes(JOB, echo, batches, 2)):
        assert result == bytes([n]) * 300_000
        assert len(read) - n < 10
    assert n == 59


@pytest.mark.parametrize(
    ("batch", "words"), [("die", "worker process died"), ("refuse", "refused")]
)
def test_a_failure_in_a_worker_is_an_error(batch, words):
    with pytest.raises(RapierError, match=words):
        list(in_processes(JOB, echo, [1, 2, batch, *[b"x" * 500_000] * 20], 2))
