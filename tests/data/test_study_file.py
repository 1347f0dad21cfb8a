import io
import json
import zipfile

import pandas as pd
import pytest

import tdscore
from tdscore import DataError, load_study, save_study
from tdscore.data.archive import Archive, pack
from tdscore.data.study_file import FORMAT_VERSION, study_bytes
from tests.making import assert_same_study, file, with_everything, workbook


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return with_everything(tmp_path_factory.mktemp("files"))


def rewritten(content, change):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, part in (parts | change(parts)).items():
            archive.writestr(name, part)
    return output.getvalue()


def with_manifest(**changes):
    return lambda content: rewritten(
        content,
        lambda parts: {"manifest.json": json.dumps(json.loads(parts["manifest.json"]) | changes)},
    )


def with_first_part(make):
    return lambda content: rewritten(content, lambda _: {"part0.parquet": make()})


def test_a_study_file_round_trips_exactly(study, tmp_path):
    save_study(study, tmp_path / "study.tdscore")
    assert_same_study(load_study(tmp_path / "study.tdscore"), study)
    assert [path.name for path in tmp_path.iterdir()] == ["study.tdscore"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda content: content[: len(content) // 2], "cut short"),
        (lambda content: content[:100] + bytes(50) + content[150:], "not a whole study file"),
        (lambda _: b"", "study file is empty"),
        (lambda _: workbook(Data=pd.DataFrame({"a": [1]})).read(), "another program"),
        (with_manifest(format="other"), "not a tdscore study file"),
        (with_manifest(content={"name": "s"}), "not a whole study file"),
        (with_manifest(version=FORMAT_VERSION + 1), "newer tdscore"),
        (lambda content: content + bytes(101 * 2**20), "limit of 100 MB"),
        (with_first_part(lambda: bytes(501 * 2**20)), "limit of 500 MB"),
        (
            with_first_part(
                lambda: pd.DataFrame({"product": pd.Categorical(["x" * 10**6] * 1000)}).to_parquet(
                    compression=None
                )
            ),
            "limit of 100 MB",
        ),
    ],
)
def test_a_spoiled_study_file_is_refused(study, spoil, cause):
    with pytest.raises(DataError, match=cause):
        load_study(file(spoil(study_bytes(study))))


@pytest.mark.parametrize("analysis", ["fit_reservoir", "extract_synergies"])
def test_a_kept_model_predicts_the_same(study, analysis):
    model = getattr(tdscore, analysis)(study.tds, study.tl, 2, n_resamples=10, n_intervals=20)
    kept = Archive(pack(model, {}), "result").unpack(type(model))
    assert kept.predict(study.tds).equals(model.predict(study.tds))
    assert (kept.finding, kept.settings, kept.notes) == (model.finding, model.settings, model.notes)
