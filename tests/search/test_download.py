import pytest
from support.library import serving, zipped

from puppetry.common.errors import PuppetryError
from puppetry.common.progress import finish
from puppetry.video_puppetry.search.download import download, fetch_descriptions, unpack

DATA = bytes(range(256)) * 400


@pytest.mark.parametrize("server", ["resumes", "starts again", "has a new file"])
def test_a_download_that_was_cut_goes_on(tmp_path, server):
    files = {"/a.zip": DATA}
    path = tmp_path / "a.zip"
    with serving(files, cut_after=5000, resumes=server != "starts again") as (address, asked):
        with pytest.raises(PuppetryError, match="goes on where it stopped"):
            finish(download(f"{address}/a.zip", path))
        assert not path.exists()
        files["/a.zip"] = DATA[::-1] * 2 if server == "has a new file" else DATA
        finish(download(f"{address}/a.zip", path))
    assert (asked, path.read_bytes(), [*tmp_path.iterdir()]) == (
        [None, "bytes=4999-"],
        files["/a.zip"],
        [path],
    )


def test_a_missing_file_is_named_and_descriptions_are_optional(tmp_path):
    with serving({}) as (address, _):
        with pytest.raises(PuppetryError, match=r"Cannot download .*Not Found"):
            finish(download(f"{address}/a.zip", tmp_path / "a.zip"))
        assert not fetch_descriptions(f"{address}/index.txt", tmp_path)


@pytest.mark.parametrize("name", ["../out.amc", "a/../../out.amc", "..\\out.amc", "{}/out.amc", "C:/out.amc"])
def test_nothing_is_unpacked_outside_the_folder(tmp_path, name):
    (archive := tmp_path / "a.zip").write_bytes(zipped({"good.amc": "", name.format(tmp_path): ""}))
    with pytest.raises(PuppetryError, match="outside the library"):
        finish(unpack(archive, tmp_path / "cmu"))
    assert [*tmp_path.iterdir()] == [archive]


def test_only_mocap_is_unpacked_with_its_credit_and_damage_is_named(tmp_path):
    (archive := tmp_path / "a.zip").write_bytes(
        data := zipped({"s/01.ASF": "a", "s/01_01.amc": "b", "run.py": ""})
    )
    finish(unpack(archive, tmp_path / "cmu"))
    assert sorted(path.name for path in tmp_path.glob("cmu/**/*.*")) == ["01.ASF", "01_01.amc", "CREDIT.md"]
    archive.write_bytes(data[:-30])
    with pytest.raises(PuppetryError, match="damaged"):
        finish(unpack(archive, tmp_path / "cmu"))
