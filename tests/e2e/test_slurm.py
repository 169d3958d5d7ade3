"""`--slurm`, on a real Slurm that runs in a network namespace of its own."""

import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from runs import UNRULY, journal_cases, mixed_rows, row, verdicts, wait_until

SCRIPT = Path(__file__).parents[1] / "support" / "slurm_cluster.sh"


@pytest.fixture(scope="module")
def inside():
    """The words that run a command on the cluster's login node."""
    for program in ("slurmctld", "slurmd", "munged", "sbatch", "ip", "unshare", "nsenter"):
        if not shutil.which(program):
            pytest.skip(f"{program} is not on PATH")
    trial = ["unshare", "-n", "ip", "link", "add", "near", "type", "veth", "peer", "name", "far"]
    if (tried := subprocess.run(trial, capture_output=True, text=True, check=False)).returncode:
        pytest.skip(f"a network namespace with a veth pair needs root: {tried.stderr.strip()}")
    # A short path, since it holds a socket.
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as folder,
        subprocess.Popen(
            ["unshare", "-n", SCRIPT, folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as cluster,
    ):
        first = cluster.stdout.readline()
        assert first == b"ready\n", first + cluster.stdout.read()
        yield ["nsenter", f"--net=/proc/{cluster.pid}/ns/net", "env", f"SLURM_CONF={folder}/slurm.conf"]


def submit(opvet, inside, *arguments):
    command = [*inside, opvet.program, "run", *map(str, arguments), *UNRULY, "-j", "1"]
    return subprocess.Popen(
        command, cwd=opvet.folder, env=opvet.environment, stderr=subprocess.PIPE, text=True
    )


def queue(inside, columns="%i"):
    return subprocess.check_output([*inside, "squeue", "-h", "-r", "-o", columns], text=True).split()


def test_four_tasks_with_one_killed_give_the_local_verdicts(opvet, inside):
    table = opvet.table("my $cases.csv", mixed_rows(240))
    local = opvet("run", table, *UNRULY)
    out = opvet.folder / "on the %j cluster's disk"
    opvet.environment |= {"UNRULY_SECONDS": "0.08", "SQUEUE_PARTITION": "elsewhere"}
    running = submit(opvet, inside, table, "--slurm", 4, "--sbatch=--comment=ours", "--out", out)
    wait_until(lambda: journal_cases(out / "shard-2"))
    assert set(queue(inside, "%k")) == {"ours"}
    (task,) = (job for job in queue(inside) if job.endswith("_2"))
    subprocess.run([*inside, "scancel", "--signal=KILL", "--batch", task], check=True)
    said = running.communicate()[1]
    assert "shard 2 ended unfinished; resuming it" in said and said.count("ended unfinished") == 1
    assert running.returncode == local.code == 1
    assert verdicts(opvet("report", out, out=out)) == verdicts(local)
    assert len(journal_cases(out)) == 240


def test_an_interrupt_cancels_the_jobs(opvet, inside):
    table = opvet.table("cases.csv", [row(f"c{i}", how="hang", log="log") for i in range(2)])
    opvet.environment["SCANCEL_PARTITION"] = "elsewhere"
    running = submit(opvet, inside, table, "--slurm", 2)
    wait_until((opvet.folder / "log").exists)
    running.send_signal(signal.SIGINT)
    assert "cancelled" in running.communicate()[1] and running.returncode == 130
    wait_until(lambda: not queue(inside), seconds=60)


def test_a_refused_job_shows_slurms_reason(opvet, inside):
    running = submit(
        opvet, inside, opvet.table("cases.csv", [row("c")]), "--slurm", 1, "--sbatch=--partition=none"
    )
    assert "invalid partition" in running.communicate()[1].lower() and running.returncode == 2


def test_a_job_on_another_cluster_is_looked_for_there(opvet):
    """With stand-ins, since several clusters need an accounting database."""
    opvet.write("bin/sbatch", "#!/bin/sh\necho '7;far'\necho 'sbatch: a warning'").chmod(0o755)
    for program, answer in (("squeue", "7_0"), ("scancel", "")):
        opvet.write(f"bin/{program}", f'#!/bin/sh\necho "$@" >> {program}.log\necho {answer}').chmod(0o755)
    opvet.environment["PATH"] = f"{opvet.folder / 'bin'}:{opvet.environment['PATH']}"
    running = submit(opvet, [], opvet.table("cases.csv", [row("c")]), "--slurm", 1, "--sbatch=--clusters=far")
    asked = opvet.folder / "squeue.log"
    wait_until(lambda: asked.exists() and asked.read_text().count("--clusters=far") > 1)
    running.send_signal(signal.SIGINT)
    assert running.communicate()[1].count("submitted job 7") == 1
    assert (opvet.folder / "scancel.log").read_text() == "--clusters=far 7\n"
