"""--slurm, on a real one-node cluster that lives in a network namespace of its own."""

import os
import pwd
import shutil
import subprocess
import tempfile

import pytest
from fake_course import Class

PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"

# Every process of the cluster ends with the namespace's first one.
NAMESPACE = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child"]

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation={home}/state
SlurmdSpoolDir={spool}
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=labs Nodes=localhost Default=YES State=UP
"""

# Without a second address, looking up the name localhost fails.
START = """
set -e
ip link set lo up
ip address add 127.0.0.2/8 dev lo
slurmctld -D >"$SLURM_CONF.controller.log" 2>&1 &
slurmd -D -N localhost >"$SLURM_CONF.node.log" 2>&1 &
timeout 120 sh -c 'until sinfo -h -o %t 2>/dev/null | grep -qx idle; do sleep 0.3; done'
timeout 300 "$@"
squeue -h -r -t all -o 'array task %K: %T'
"""


@pytest.fixture
def on_cluster(tmp_path):
    for program in ("slurmctld", "slurmd", "sbatch", "ip", "unshare"):
        if not shutil.which(program, path=PATH):
            pytest.skip(f"Slurm cannot run here: {program} is not installed")
    if subprocess.run([*NAMESPACE, "true"], capture_output=True, check=False).returncode:
        pytest.skip("Slurm cannot run here: only root may make its network namespace")
    home = tmp_path / "slurm"
    (home / "state").mkdir(parents=True)
    user = pwd.getpwuid(os.getuid()).pw_name
    environment = os.environ | {"SLURM_CONF": str(home / "slurm.conf"), "PATH": PATH}
    # It holds sockets, whose paths may have only 107 bytes. Beyond that, jobs wait for ever.
    with tempfile.TemporaryDirectory(dir="/tmp") as spool:
        (home / "slurm.conf").write_text(CONFIGURATION.format(home=home, spool=spool, user=user))
        yield {"prefix": [*NAMESPACE, "sh", "-c", START, "sh"], "env": environment}


def test_an_array_gives_the_results_of_a_local_run(on_cluster, course, monkeypatch):
    cohort = Class(course)
    cohort.hand_in(ann="", bob="// FAILS large sum.cu", cy="#error no")

    def outcome():
        return cohort.points(), [cohort.record(name)["exercises"] for name in ("ann", "bob", "cy")]

    with cohort.start(
        "--slurm", "jobs=2", "cpus-per-task=1", "partition=labs", **on_cluster
    ) as run:
        output = run.stdout.read()
    assert run.returncode == 0, output
    assert "array task 0: COMPLETED" in output
    assert "array task 1: COMPLETED" in output
    assert cohort.newly_checked() == ["ann", "bob"]
    spread = outcome()

    monkeypatch.setenv("LAB_SECRET", (cohort.out / "history/secret").read_text())
    shutil.rmtree(cohort.out)
    assert cohort.grade() == {"ann": 4, "bob": 1, "cy": 0}
    assert outcome() == spread


def test_jobs_that_fail_leave_errors_and_say_why(on_cluster, course):
    cohort = Class(course)
    cohort.hand_in(ann="")
    with cohort.start("--slurm", "cpus-per-task=1", "--sandbox", "auto", **on_cluster) as run:
        assert "there is no sandbox" in run.stdout.read()  # The fake has no nvcc to confine.
    assert (cohort.points(), cohort.newly_checked()) == ({"ann": ""}, [])
