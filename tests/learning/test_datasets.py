import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import sparse

from otcheck import InputError, measures
from otcheck.learning.datasets import digit_ink, load_dataset

pytestmark = pytest.mark.filterwarnings("error")

X = np.array([[1.5, 2000.25], [-0.25, 3], [4, 1.125]])
D = np.array([[0.2, 0.3, 0.5], [0.1, 0.1, 0.8], [0.25, 0.75, 0]])
NAMES = ["joy", "Ärger", "fear"]
HEADER = "size,age,joy,Ärger,fear\n"
BODY = "1.5,2000.25,0.2,0.3,0.5\n-0.25,3,0.1,0.1,0.8\n4,1.125,0.25,0.75,0\n"
CLEAN = HEADER + BODY
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def with_labels(*rows):
    return HEADER + "".join(f"{x[0]},{x[1]},{row}\n" for x, row in zip(X, rows, strict=True))


def each_line(template):
    return "".join(template.format(line) + "\n" for line in CLEAN.splitlines())


SAME_TABLE = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": "\n".join(
        ",".join(f'"{cell}"' for cell in line.split(";")) for line in EUROPEAN.splitlines()
    ),
    "spaces between thousands": EUROPEAN.replace("2000", "2\N{NO-BREAK SPACE}000"),
    "commas between thousands": CLEAN.replace("2000.25", '"2,000.25"'),
    "points between thousands": EUROPEAN.replace("2000", "2.000"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n  \n,,,,\n"),
    "title": "Ratings 2024\n\n" + CLEAN,
    "padded title and details": "Ratings,,,,\nRows,3,,,\n" + CLEAN,
    "excel's separator line": "sep=;\n" + EUROPEAN,
    "groups above the header": "features,,labels,,\n" + CLEAN,
    "capitals": CLEAN.upper(),
    "spaces": CLEAN.replace(",", " , "),
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "empty last column": each_line("{},"),
    "empty first columns": each_line(",,{}"),
    "pandas index": pd.DataFrame(np.hstack([X, D]), columns=["size", "age", *NAMES]).to_csv(),
    "counts": with_labels("2,3,5", "5,5,40", "1,3,0"),
    "percentages": with_labels("20,30,50", "10,10,80", "25,75,0"),
    "percent signs": with_labels("20%,30%,50%", "10 %,10 %,80 %", "25%,75%,0%"),
}


@pytest.fixture
def save(tmp_path):
    def write(content, name="data.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def assert_is_the_sample(data):
    features, labels = data
    np.testing.assert_array_equal(features, X)
    np.testing.assert_allclose(labels, D, rtol=1e-15)


@pytest.mark.parametrize("labels", [3, NAMES, "JOY, ärger,fear"])
@pytest.mark.parametrize("variant", SAME_TABLE)
def test_variant_gives_the_clean_result(save, variant, labels):
    assert_is_the_sample(load_dataset(save(SAME_TABLE[variant]), labels))


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (BODY, {}),
        ("Ratings\n" + BODY, {}),
        ("size,age,1,2,3\n" + BODY, {"header": True}),
        ("size,age,1,2,3\n" + BODY, {"labels": "1,2,3"}),
        (EUROPEAN.replace("2000", "2.000"), {"decimal": ","}),
        (CLEAN.replace("2000.25", '"2,000.25"'), {"decimal": "."}),
        ("id," + HEADER + each_line("7,{}").split("\n", 1)[1], {"ignore": "ID"}),
    ],
)
def test_options_settle_what_the_file_leaves_open(save, content, options):
    assert_is_the_sample(load_dataset(save(content, "DATA.CSV"), **{"labels": 3} | options))


def test_named_labels_may_stand_anywhere_and_keep_the_files_spelling(save):
    table = pd.DataFrame(np.hstack([X, D]), columns=["size", "age", "A", "B", "C"])
    data = load_dataset(save(table[["C", "size", "A", "age", "B"]].to_csv(index=False)), "a,b,c")
    assert_is_the_sample(data)
    assert (data.feature_names, data.label_names) == (("size", "age"), ("A", "B", "C"))


def test_a_column_of_text_is_left_out_aloud(save):
    with pytest.warns(UserWarning, match="not used as features.*remark"):
        assert_is_the_sample(load_dataset(save(each_line("{},remark")), 3))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,250", "-1,250.5"], [1250, -1250.5]),
        (["1,250,000", "1.250"], [1_250_000, 1.25]),
        (["1.250", "1.250.000"], [1250, 1_250_000]),
        (["1,25,000.5", "1,250.5%"], [125_000.5, 12.505]),
    ],
)
def test_a_number_with_one_meaning_settles_the_thousands(save, cells, values):
    text = "x,y,a,b\n" + "".join(f'"{cell}",7,3,1\n' for cell in cells)
    assert load_dataset(save(text), 2).X[:, 0].tolist() == pytest.approx(values)


@pytest.mark.parametrize("other", ["1.250,5", "12,50.5", "0,5", "1.2.3"])
def test_a_number_that_does_not_fit_the_thousands_is_refused(save, other):
    with pytest.raises(InputError, match="Line 3, column 'x'"):
        load_dataset(save(f'x,y,a,b\n"1,250.5",7,3,1\n"{other}",7,3,1\n'), 2)


def test_scores_of_no_fixed_total_are_scaled_aloud(save):
    with pytest.warns(UserWarning, match="sum to between 2 and 7"):
        data = load_dataset(save(with_labels("1,1.5,2.5", ".7,.7,5.6", ".5,1.5,0")), 3)
    assert_is_the_sample(data)


@pytest.mark.parametrize(
    ("content", "labels", "message"),
    [
        (CLEAN.replace(",3,", ",,"), 3, "Line 3, column 'age': the value is missing"),
        ("Title\n\n" + CLEAN.replace("0.8", "NA"), 3, "Line 5, column 'fear'.*missing"),
        (CLEAN.replace(",0.8", ""), 3, "Line 3, column 'fear'.*missing"),
        (BODY.replace(",0.5", ""), 3, "Line 1, column '5'.*missing"),
        (BODY.replace("1.5", "n/a"), 3, "Line 1, column '1'.*missing"),
        (CLEAN.replace("1.5", "inf"), 3, "Line 2, column 'size'.*infinite"),
        (CLEAN.replace("1.5", "#DIV/0!"), 3, "Line 2, column 'size': '#DIV/0!' is not a number"),
        (CLEAN.replace("0.3", "-0.3"), 3, "Line 2, column 'Ärger'.*negative"),
        (with_labels("2,3,5", "0,0,0", "1,3,0"), 3, "Line 3, columns 'joy' to 'fear'.*zero"),
        (CLEAN.replace("0.8", "8"), 3, "Line 3: the labels sum to 8.2"),
        (HEADER + "cm,years,-,-,-\n" + BODY, 3, "Line 2 holds no numbers"),
        (HEADER + "n/a,n/a,n/a,n/a,n/a\n" + BODY, 3, "Line 2 holds no numbers"),
        (CLEAN + "Source: a survey\n", 3, "Line 5 holds no numbers"),
        (CLEAN.replace(".", ","), 3, "Line 2 has 10 cells.*decimal comma"),
        (EUROPEAN.replace("1,125", "1.125"), 3, "Line 4, column 'age'.*decimal mark here is ','"),
        ("x;a;b\n1,250;3;4\n2,500;1;1\n", 2, "Line 2.*decimals or thousands"),
        ("x;a;b\n1;3.400;4\n2;1;1\n", 2, "Line 2.*decimals or thousands"),
        (BODY.replace("1.5", "about 1.5"), 3, "Line 1 could be the header"),
        ("0,1,2,3,4\n" + BODY, 3, "Line 1 could be the header"),
        (CLEAN, None, "labels=.*last 3 columns"),
        (CLEAN, 2, "last 2 columns seem not.*last 3"),
        (CLEAN, 5, "none for the features"),
        (CLEAN, 1, "at least 2"),
        (CLEAN, "joy", "at least 2"),
        (CLEAN, [2, 3], "must be strings"),
        (CLEAN, "joy,rage", "No column is named 'rage'.*'Ärger'"),
        (CLEAN, "joy,JOY", "twice"),
        (CLEAN.replace("size", "joy"), NAMES, "2 columns are named 'joy'"),
        (HEADER, 3, "no rows of numbers"),
        ("", 3, "empty"),
        (b"PK\x03\x04\x00\x00\x81", 3, "not text"),
    ],
)
def test_faulty_table_is_refused_with_its_cause(save, content, labels, message):
    with pytest.raises(InputError, match=f"^data.csv: .*{message}"):
        load_dataset(save(content), labels)


@pytest.fixture(params=["mat", "npz"])
def save_arrays(request, tmp_path):
    def write(**arrays):
        path = tmp_path / f"data.{request.param}"
        scipy.io.savemat(path, arrays) if request.param == "mat" else np.savez(path, **arrays)
        return path

    return write


def test_arrays_load_whatever_their_case_and_type(save_arrays):
    assert_is_the_sample(load_dataset(save_arrays(features=X, labels=D)))
    counts = np.round(200 * D).astype(np.uint8)
    assert_is_the_sample(load_dataset(save_arrays(Features=X.astype(np.float32), LABELS=counts)))


def test_sparse_features_stay_sparse(tmp_path):
    scipy.io.savemat(tmp_path / "s.mat", {"features": sparse.csc_array(X), "labels": D})
    features, labels = load_dataset(tmp_path / "s.mat")
    assert_is_the_sample((features.toarray(), labels))


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"features": X, "targets": D}, "named 'labels'.*targets"),
        ({"features": X.T, "labels": D}, "a row for each sample"),
        ({"features": X[:0], "labels": D[:0]}, "must be a matrix"),
        ({"features": np.where(X == 3, np.nan, X), "labels": D}, "Row 2, column 'feature 2'"),
        ({"features": X, "labels": D - 0.05}, "Row 3, column 'label 3'.*negative"),
        ({"features": X, "labels": D * [[1], [0], [1]]}, "Row 2.*zero"),
        ({"features": X * 1j, "labels": D}, "complex"),
    ],
)
def test_faulty_arrays_are_refused_with_their_cause(save_arrays, arrays, message):
    with pytest.raises(InputError, match=message):
        load_dataset(save_arrays(**arrays))


def test_damaged_arrays_are_refused(save_arrays):
    path = save_arrays(features=X, labels=D)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match=r"not (a readable MAT|an NPZ) file"):
        load_dataset(path)


def test_nothing_is_unpickled(tmp_path):
    np.savez(tmp_path / "objects.npz", features=X.astype(object), labels=D)
    with pytest.raises(InputError, match="plain numbers"):
        load_dataset(tmp_path / "objects.npz")


def test_other_files_are_refused(save, tmp_path):
    with pytest.raises(InputError, match="No such file"):
        load_dataset(tmp_path / "absent.csv", 3)
    with pytest.raises(InputError, match=r"must end in \.mat"):
        load_dataset(save(CLEAN, "data.xlsx"), 3)
    with pytest.raises(InputError, match=r"7\.3"):
        load_dataset(save(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM" + bytes(400), "a.mat"))


def test_digit_ink_is_the_documented_task():
    features, ink = digit_ink()
    assert (features.shape, ink.shape) == ((1797, 32), (1797, 8))
    mean = np.broadcast_to(ink.mean(axis=0), ink.shape)
    assert measures.kl(ink, mean) == pytest.approx(0.166, abs=1e-3)
