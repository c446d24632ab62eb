import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.model_selection import GroupKFold, KFold, cross_val_score
from typer.testing import CliRunner

import otcheck as oc
from otcheck.cli import app

GENERATOR = np.random.default_rng(0)
X = GENERATOR.normal(size=(36, 2))
COUNTS = GENERATOR.multinomial(20, softmax(X @ GENERATOR.normal(size=(2, 3)), axis=1))
LABELS = ["<b>joy</b>", "[red]$x^$", "a|b"]


@pytest.fixture
def run(tmp_path):
    def invoke(*arguments):
        arguments = ["evaluate", "--out", tmp_path / "out", *arguments]
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    return invoke


@pytest.fixture
def votes(tmp_path):
    path = tmp_path / "private folder" / "[bold]votes&.csv"
    path.parent.mkdir()
    table = pd.DataFrame(np.hstack([X, COUNTS]), columns=["x", "y", *LABELS])
    table.assign(remark="fine").to_csv(path, sep=";", decimal=",", index=False)
    return path


def test_report_on_a_file(run, votes, tmp_path):
    result = run(votes, "--labels", 3, "--folds", 2, "--seed", 4)
    assert result.exit_code == 0
    markdown, html = (
        (tmp_path / f"out/evaluation.{end}").read_text("utf-8") for end in ("md", "html")
    )

    folds = KFold(2, shuffle=True, random_state=4)
    kl = -cross_val_score(oc.LALOT(), X, COUNTS / 20, cv=folds)
    assert f"{kl.mean():.4f} ± {kl.std(ddof=1):.4f}" in markdown
    assert f"{kl.mean():.4f}±" in result.stdout
    assert "fold 2, LALOTCV" in result.stderr
    for part in (
        "Intersection",
        "Max-entropy",
        "Descent",
        " of 1 (at most",
        "Theorem 5, repaired",
    ):
        assert part in markdown
        assert part in html
    assert "M must be fixed before the sample" in markdown
    assert "not used as features" in result.stderr
    assert "not used as features" in markdown

    assert "[bold]votes&.csv" in result.stdout
    assert "&lt;b&gt;joy&lt;/b&gt;" in html
    assert "<b>joy" not in html + markdown
    assert "private folder" not in html + markdown


def test_without_a_file_it_learns_from_the_digits(run, tmp_path):
    result = run("--no-tune", "--folds", 2)
    mean, max_entropy, lalot = map(float, re.findall(r"([\d.]+)±", result.stdout)[9:12])
    assert (mean, max_entropy) == pytest.approx((0.166, 0.121), abs=0.003)
    assert lalot < 0.9 * mean
    assert "vacuous until m = " in result.stdout
    assert "Alpaydin" in (tmp_path / "out/evaluation.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--labels"),
        (["--labels", "joy,fear"], "No column is named 'joy'"),
        (["--labels", 3, "--folds", 37], "36 rows are too few"),
        (["--labels", 3, "--delta", 1], "delta is 1"),
        (["--labels", 3, "--seed", 2**32], "seed is"),
        (["--labels", 3, "--decimal", "."], "decimal mark"),
    ],
)
def test_bad_input_is_one_message_and_no_report(run, votes, tmp_path, arguments, message):
    result = run(votes, *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert not list(tmp_path.glob("out/*"))


def test_options_for_a_file_need_one(run):
    result = run("--labels", 3)
    assert (result.exit_code, "no DATA" in result.stderr) == (2, True)


def test_an_unwritable_folder_is_refused_before_any_fit(run, votes):
    result = run(votes, "--labels", 3, "--out", votes)
    assert (result.exit_code, "fold 1" in result.stderr) == (2, False)


def test_groups_weights_and_encoding(run, tmp_path):
    groups, weights, D = np.arange(36) % 6, np.arange(36), COUNTS / 20
    table = pd.DataFrame(np.hstack([X, D]), columns=["x", "y", "радость", "страх", "гнев"])
    table.assign(site=groups, w=weights).to_csv(tmp_path / "a.csv", index=False, encoding="cp1251")
    options = ["--labels", "радость,страх,гнев", "--groups", "site", "--sample-weight", "w"]
    refused = run(tmp_path / "a.csv", *options)
    assert (refused.exit_code, "--encoding" in refused.stderr) == (2, True)

    options += ["--encoding", "cp1251"]
    assert "6 groups do not make 7 folds" in run(tmp_path / "a.csv", *options, "--folds", 7).stderr
    assert run(tmp_path / "a.csv", *options, "--folds", 2).exit_code == 0
    markdown = (tmp_path / "out/evaluation.md").read_text("utf-8")
    kl = [
        -oc.LALOTCV().fit(X[a], D[a], groups[a]).score(X[b], D[b], weights[b])
        for a, b in GroupKFold(2, shuffle=True, random_state=0).split(X, groups=groups)
    ]
    assert f"{np.mean(kl):.4f} ± {np.std(kl, ddof=1):.4f}" in markdown
    assert "Each of the 6 groups" in markdown


def test_named_arrays_with_rows_that_fall_short(run, tmp_path):
    np.savez(tmp_path / "a.npz", A=X, B=np.vstack([COUNTS[:1] / 35, COUNTS[1:] / 20]))
    options = [tmp_path / "a.npz", "--features", "A", "--labels", "B", "--no-tune", "--folds", 2]
    assert "--normalize" in run(*options).stderr
    kl = -cross_val_score(oc.LALOT(), X, COUNTS / 20, cv=KFold(2, shuffle=True, random_state=0))
    assert f"{kl.mean():.4f}±" in run(*options, "--normalize").stdout
