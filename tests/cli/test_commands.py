import io
import os
import signal
import socket
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import plain
import pytest
from safetensors.numpy import load_file

from helpers.cli.main import run
from helpers.probes.scoring import score


@pytest.fixture
def files(tmp_path, monkeypatch, probes):
    monkeypatch.chdir(tmp_path)
    probes.to_csv("probes.csv", index=False)
    plain.stories().to_parquet("stories.parquet")
    pd.DataFrame({"text": [plain.prose(seed) for seed in range(5)]}).to_json(
        "texts.jsonl", orient="records", lines=True
    )


@pytest.fixture
def commands(checkpoint, files):
    model = f"--model {checkpoint('llama')} --dtype float32"
    return {
        "lens": f"lens fit {model} --texts texts.jsonl --layers 0,2 --max-tokens 24 --out",
        "probe": f"emotions fit {model} --stories stories.parquet --neutral texts.jsonl --out",
        "adapter": f"emotions train {model} --documents texts.jsonl --rank 2 --epochs 2 --batch 3 --out",
    }


def test_score_from_any_folder(files, checkpoint, model, probes, capsys):
    command = f"score probes.csv --model {checkpoint()} --dtype float32".split()
    assert run(command) == run([*command, "--out", "new/out.csv"]) == 0
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out))
    pd.testing.assert_frame_equal(printed, pd.read_csv("new/out.csv"))
    assert printed.logprob.tolist() == pytest.approx(score(model, probes).logprob.tolist())


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("score absent.csv --model gpt2", "absent.csv: no such file"),
        ("score probes.csv --model gtp2", "Did you mean 'gpt2'"),
        ("score probes.csv --model gpt2 --out probes.csv", "overwrite the input"),
        ("build -p modle x", "Did you mean 'models'"),
        ("build scorng", "Did you mean 'scoring'"),
        ("build free_writing -p seed x", "takes a value like 0"),
        ("emotions train --model gpt2 --learning-rate -1 --out a", "learning_rate"),
        ("emotions train --model gpt2 --out probes.csv", "already exists"),
        ("lens merge probes.csv --out lens", "cannot read this lens"),
    ],
)
def test_a_fault_is_one_message(files, capsys, command, message):
    assert run(command.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_models_and_check(checkpoint, capsys):
    assert run(["models"]) == 0
    assert run(["check", str(checkpoint())]) == 1
    printed = capsys.readouterr().out
    assert "talkie-1930" in printed and "FAIL  loss on plain prose" in printed and "ok    batch invariance" in printed


def test_lens_shards_merge(commands, capsys):
    for tail in ("whole", "a --shard 1/2", "b --shard 2/2"):
        assert run(f"{commands['lens']} {tail}".split()) == 0
    assert run(["lens", "merge", "a", "b", "--out", "merged"]) == 0
    assert sorted(load_file("merged")) == ["0", "2"] and "relative_error" in capsys.readouterr().out
    assert np.allclose(load_file("merged")["0"], load_file("whole")["0"], atol=1e-5)


def test_a_killed_lens_fit_resumes(commands, tmp_path):
    pd.DataFrame({"text": [plain.prose(seed) for seed in range(40)]}).to_json(
        "texts.jsonl", orient="records", lines=True
    )
    with subprocess.Popen([sys.executable, "-m", "helpers", *commands["lens"].split(), "killed"]) as process:
        while not (tmp_path / "killed").exists() and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert run(f"{commands['lens']} killed".split()) == run(f"{commands['lens']} whole".split()) == 0
    assert np.allclose(load_file("killed")["0"], load_file("whole")["0"], atol=1e-5)


def test_two_processes_give_the_result_of_one(commands, tmp_path, capsys):
    for name, command in commands.items():
        assert run(f"{command} one-{name}".split()) == 0
    assert "held-out accuracy, the study's readout: top-1" in capsys.readouterr().out
    calls = "".join(f"assert run({command.split()} + ['two-{name}']) == 0\n" for name, command in commands.items())
    shared = "from helpers.models.parallel import state\nassert state().num_processes == 2\n"
    (tmp_path / "all.py").write_text(f"from helpers.cli.main import run\n{calls}{shared}")
    launch = (
        "-m accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_ip 127.0.0.1 --main_process_port"
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run([sys.executable, *launch.split(), port, "all.py"], env=environment, check=True, timeout=240)
    for file in ("lens", "probe", "adapter/adapter_model.safetensors"):
        one, two = load_file(f"one-{file}"), load_file(f"two-{file}")
        assert one.keys() == two.keys()
        assert all(np.allclose(one[key], two[key], atol=1e-3 * np.abs(one[key]).max(), rtol=1e-2) for key in one), file
