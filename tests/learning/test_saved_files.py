"""Files as NumPy, pandas, R and MATLAB save them. All in `files/` hold the same 12 samples."""

import sys
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import sparse

from otcheck import InputError, load_dataset

pytestmark = pytest.mark.filterwarnings("error")

FILES = Path(__file__).parent / "files"
X, D = np.hsplit(np.loadtxt(FILES / "spaces.txt"), 2)
COUNTS = np.loadtxt(FILES / "numbered-header.csv", delimiter=",", skiprows=1)[:, 3:].astype(int)
SHARES = COUNTS / COUNTS.sum(axis=1, keepdims=True)
NAMES = ["f1", "f2", "f3", "joy", "fear", "anger"]
FRAME = pd.DataFrame(np.hstack([X, D]), columns=NAMES)
VOTES = FRAME.assign(joy=COUNTS[:, 0], fear=COUNTS[:, 1], anger=COUNTS[:, 2])
FLAGS = np.eye(3, dtype=bool)[np.arange(12) % 3]


def assert_holds(data, features=X, labels=D):
    np.testing.assert_allclose(data.X, features, rtol=1e-14)
    np.testing.assert_allclose(data.D, labels, rtol=1e-14)


@pytest.fixture
def save(tmp_path):
    def write(table, **options):
        path = tmp_path / "data.txt"
        if isinstance(table, str):
            path.write_text(table, "utf-8")
        else:
            table.to_csv(path, **{"index": False} | options)
        return path

    return write


@pytest.mark.parametrize("name", ["spaces.txt", "r-row-names.tsv"])
def test_numpy_and_r_files_are_read(name):
    assert_holds(load_dataset(FILES / name, 3))


@pytest.mark.parametrize(
    "options",
    [
        {"sep": " "},
        {"sep": "|"},
        {"sep": " ", "decimal": ","},
        {"sep": " ", "index": True},
        {"sep": " ", "index": True, "index_label": False, "quoting": 2},
        {"sep": ",", "index": True, "index_label": False},
    ],
)
@pytest.mark.parametrize("index", [range(1, 13), [f"Mazda RX {i}" for i in range(12)]])
def test_separators_and_row_names(save, options, index):
    data = load_dataset(save(FRAME.set_axis(index), **options), 3)
    assert_holds(data)
    assert [*data.feature_names, *data.label_names] == NAMES


@pytest.mark.parametrize("above", ["", "Ratings, 2024\n", "Ratings that we got in the year 2024\n"])
@pytest.mark.parametrize("layout", [{}, {"fmt": "%26.17e"}, {"delimiter": " \t "}])
def test_savetxt_with_a_header(tmp_path, above, layout):
    np.savetxt(
        tmp_path / "a.txt", FRAME, header=above + layout.get("delimiter", " ").join(NAMES), **layout
    )
    assert_holds(load_dataset(tmp_path / "a.txt", "joy,fear,anger"))


def test_no_row_between_spaces_is_taken_for_a_title(save):
    data = load_dataset(save("p q a b\nTrue False .2 .8\nFalse False .5 .5\n"), 2)
    assert_holds(data, [[1, 0], [0, 0]], [[0.2, 0.8], [0.5, 0.5]])
    with pytest.raises(InputError, match=r"Line 1.*missing"):
        load_dataset(save("0.5 0.5\n" + (FILES / "spaces.txt").read_text()), 3)


def test_row_names_and_a_separator_at_each_end_of_line(save):
    assert_holds(
        load_dataset(save((FILES / "r-row-names.tsv").read_text().replace("\n", "\t\n")), 3)
    )


def test_a_short_header_is_not_taken_for_rs_without_cause(save):
    text = FRAME.to_csv(index=False)
    with pytest.raises(InputError, match="Line 2 has 6 cells"):
        load_dataset(save(text.replace(",anger", "")), 3)
    with pytest.raises(InputError, match="Line 2 has 7 cells"):
        load_dataset(save(FRAME.to_csv(index_label="id").replace("anger", "")), 3)
    shuffled = FRAME.set_axis(np.arange(12) * 5 % 13)
    with pytest.warns(UserWarning, match="one name short"):
        assert_holds(load_dataset(save(shuffled, index=True, index_label=False), 3))


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize(
    "names", ["0 1 2 0 1 2", "1 2 3 1 2 3", "1 2 3 4 5 6", "0 1 2 0.1 1.1 2.1"]
)
def test_a_numbered_header_does_not_become_data(save, names, index):
    path = save(VOTES, header=names.split(), index=index)
    with pytest.raises(InputError, match="header="):
        load_dataset(path, 3)
    assert_holds(load_dataset(path, 3, header=True), labels=SHARES)


def test_a_first_row_that_may_be_data_is_kept_aloud(save):
    with pytest.warns(UserWarning, match="read as data.*header="):
        assert load_dataset(save("0,1,0,1,2\n5,3,1,1,4\n2,2,7,0,1\n"), 3).X.shape == (3, 2)
    path = save(VOTES, header=[400, 410, 420, 1, 2, 3])
    with pytest.warns(UserWarning, match="read as data.*header="):
        assert len(load_dataset(path, 3).D) == 13
    assert len(load_dataset(path, 3, header=False).D) == 13


@pytest.mark.parametrize("count", [2, 3, 4])
def test_a_total_does_not_become_a_label(count):
    with pytest.raises(InputError, match=r"'total' is the sum of \['a', 'b', 'c'\].*ignore="):
        load_dataset(FILES / "total-column.csv", count)
    assert_holds(load_dataset(FILES / "total-column.csv", 3, ignore="total"), labels=SHARES)


def test_totals_that_are_rounded_first_or_named(save):
    with pytest.raises(InputError, match="'all' is the sum"):
        load_dataset(save(FRAME.round(2).assign(all=1)), 3)
    table = VOTES.copy()
    table.insert(3, "n", COUNTS.sum(axis=1))
    with pytest.raises(InputError, match="'n' is the sum"):
        load_dataset(save(table), 4)
    for labels in ("n,joy,fear,anger", "joy,n,anger,fear"):
        with pytest.raises(InputError, match="'n' is the sum"):
            load_dataset(save(table[:5]), labels)
    with pytest.warns(UserWarning, match="'n' is the sum"):
        assert load_dataset(save(table[:4]), "n,joy,fear,anger").D.shape == (4, 4)
    assert load_dataset(save(table), 3).feature_names[-1] == "n"


def test_a_row_of_totals_does_not_become_a_sample(save):
    with pytest.raises(InputError, match="Line 14 is the sum of the rows above"):
        load_dataset(save(pd.concat([VOTES, VOTES.sum().to_frame().T])), 3)


@pytest.mark.parametrize("labels", [3, "joy,fear,anger"])
def test_a_row_of_totals_is_refused_whatever_stands_under_the_features(save, labels):
    def with_totals(rows):
        last = rows.sum().where(rows.columns.isin(NAMES[3:]), rows.mean())
        return save(pd.concat([rows, last.to_frame().T]))

    with pytest.raises(InputError, match="Line 6 is the sum of the rows above"):
        load_dataset(with_totals(VOTES[:4]), labels)
    with pytest.warns(UserWarning, match="Line 5 is the sum of the rows above"):
        assert len(load_dataset(with_totals(VOTES[:3]), labels).D) == 4


def test_a_row_counter_is_named(save):
    with pytest.warns(UserWarning, match="'id'.*ignore='id'") as caught:
        assert load_dataset(FILES / "row-counter.csv", 3).X.shape == (12, 4)
    assert caught[0].filename == __file__
    assert_holds(load_dataset(FILES / "row-counter.csv", 3, ignore="id"))
    rows = np.arange(12)
    for name, values in {"a": 1001 + rows * 5 % 12, "b": rows**2, "userId": rows * 7 % 31}.items():
        with pytest.warns(UserWarning, match=f"ignore='{name}'"):
            load_dataset(save(FRAME.assign(**{name: values})), NAMES[3:])
    assert load_dataset(save(FRAME.assign(age=rows * 7 % 31)), NAMES[3:]).X.shape == (12, 4)


@pytest.mark.parametrize("spelling", [str, str.upper, str.lower])
@pytest.mark.parametrize("first_line", [0, 1])
def test_true_and_false_are_features(save, spelling, first_line):
    lines = (FILES / "booleans.csv").read_text().splitlines()[first_line:]
    assert_holds(load_dataset(save(spelling("\n".join(lines))), 3), np.hstack([FLAGS, X]))


def test_true_and_false_among_the_last_columns(save):
    flags = pd.DataFrame(FLAGS, columns=list("pqr"))
    assert_holds(load_dataset(save(FRAME.join(flags)), 3), np.hstack([X, FLAGS]))
    with pytest.warns(UserWarning, match=r"taken to be \['joy', 'fear', 'anger'\]"):
        assert_holds(load_dataset(save(VOTES.join(flags)), 3), np.hstack([X, FLAGS]), SHARES)
    with pytest.warns(UserWarning, match=r"taken to be \['p', 'q', 'r'\]"):
        assert_holds(load_dataset(save(FRAME[NAMES[:3]].join(flags)), 3), labels=FLAGS)
    named = FRAME.rename(columns={"joy": "True", "fear": "False"})
    assert load_dataset(save(named), 3).label_names == ("True", "False", "anger")


def test_the_encoding_can_be_named(save):
    data = load_dataset(FILES / "cp1251.csv", "радость,страх,гнев", encoding="cp1251")
    assert_holds(data)
    assert data.feature_names == ("возраст", "рост", "вес")
    for saved, named in [("utf-16-le",) * 2, ("utf-8-sig", "utf-8"), ("shift_jis",) * 2]:
        path = save(FRAME.rename(columns={"f1": "年齢"}), encoding=saved)
        assert load_dataset(path, 3, encoding=named).feature_names[0] == "年齢"


@pytest.mark.parametrize("encoding", ["utf-8", "klingon", "hex"])
def test_a_wrong_encoding_is_refused(encoding):
    with pytest.raises(InputError, match=f"cannot be read as '{encoding}'.*encoding="):
        load_dataset(FILES / "cp1251.csv", 3, encoding=encoding)


def test_text_that_is_not_unicode_is_read_aloud(save):
    with pytest.warns(UserWarning, match="not UTF-8.*encoding="):
        assert_holds(load_dataset(FILES / "cp1251.csv", 3))
    path = save(FRAME.rename(columns={"anger": "Ärger"}), encoding="cp1252")
    with pytest.warns(UserWarning, match="not UTF-8.*encoding="):
        assert_holds(load_dataset(path, "joy,fear,ärger"))


def test_rows_that_fall_short_of_one_can_be_normalized(save, tmp_path):
    short = D * np.array([1] * 9 + [0.57, 0.8, 0.95])[:, None]
    scipy.io.savemat(tmp_path / "a.mat", {"features": X, "labels": short})
    table = save(pd.DataFrame(np.hstack([X, short]), columns=NAMES))
    for path, labels in ((tmp_path / "a.mat", None), (table, 3)):
        with pytest.raises(InputError, match=r"sum to 0\.57.*normalize=True \(--normalize\)"):
            load_dataset(path, labels)
        assert_holds(load_dataset(path, labels, normalize=True))


def test_groups_and_weights_are_set_aside(save):
    sites, weights = list("abc") * 4, np.arange(12) / 2
    table = FRAME.assign(site=sites, w=weights)
    data = load_dataset(save(table), 3, groups="Site", sample_weight="w")
    assert_holds(data)
    assert (data.groups.tolist(), data.sample_weight.tolist()) == (sites, weights.tolist())
    with pytest.raises(InputError, match="Line 2, column 'site': the group is missing"):
        load_dataset(save(FRAME.assign(site=["", *sites[1:]])), 3, groups="site")
    with pytest.raises(InputError, match="Line 3, column 'w': the weight"):
        load_dataset(save(FRAME.assign(w=-weights)), 3, sample_weight="w")


def save_mat_73(path, arrays):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, array in arrays.items():
            if sparse.issparse(array):
                group = file.create_group(name)
                group.attrs["MATLAB_sparse"] = np.uint64(array.shape[0])
                group["data"] = array.data
                group["ir"], group["jc"] = array.indices.astype("u8"), array.indptr.astype("u8")
            else:
                file[name] = np.atleast_2d(array).T
    with path.open("r+b") as file:
        file.write((FILES / "version-7.3.mat").read_bytes()[:128])


def test_mat_73_is_read(tmp_path):
    assert_holds(load_dataset(FILES / "version-7.3.mat"))
    positive = np.maximum(X, 0)
    save_mat_73(tmp_path / "a.mat", {"features": sparse.csc_array(positive), "labels": D})
    np.testing.assert_array_equal(load_dataset(tmp_path / "a.mat").X.toarray(), positive)


def test_mat_73_text_is_not_read_as_numbers(tmp_path):
    save_mat_73(tmp_path / "a.mat", {"features": X, "labels": np.full((12, 3), 97, "u2")})
    with h5py.File(tmp_path / "a.mat", "r+") as file:
        file["labels"].attrs["MATLAB_class"] = np.bytes_("char")
    with pytest.raises(InputError, match="'labels' is a MATLAB char"):
        load_dataset(tmp_path / "a.mat")


def test_mat_73_without_its_library(monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(InputError, match="pip install h5py"):
        load_dataset(FILES / "version-7.3.mat")


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.mat", scipy.io.savemat),
        ("a.mat", save_mat_73),
        ("a.npz", lambda path, arrays: np.savez(path, **arrays)),
    ],
)
def test_arrays_can_be_named(tmp_path, name, write):
    path, rows = tmp_path / name, np.arange(12)
    write(path, {"X": X[:, :1], "Y": D, "g": rows // 3, "w": rows})
    with pytest.raises(InputError, match=r"'X', 'Y'.*features= and labels="):
        load_dataset(path)
    data = load_dataset(path, features="X", labels="y", groups="g", sample_weight="w")
    assert_holds(data, X[:, :1])
    np.testing.assert_array_equal([data.groups, data.sample_weight], [rows // 3, rows])
    with pytest.raises(InputError, match="must name one array"):
        load_dataset(path, 3)
