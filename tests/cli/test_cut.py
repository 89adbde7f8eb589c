import cv2
import numpy as np
import pytest
from support import pages
from support.footage import drawing

from puppetry.cli.main import run
from puppetry.vision.images import write_image


@pytest.fixture
def photo(tmp_path):
    page = pages.blank_page((900, 500))
    truths = [
        pages.draw_on(page, drawing(name), (x, 250), side)
        for name, x, side in (("bee", 180, 200), ("snail", 600, 380))
    ]
    write_image(tmp_path / "Zoë's page.jpg", pages.photographed(page))
    return tmp_path / "Zoë's page.jpg", truths


def read(path):
    return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)


def test_each_drawing_is_written_in_its_place_largest_first(photo, tmp_path, capsys):
    path, (bee, snail) = photo
    assert run(["cut", str(path), "--out", str(tmp_path / "new/out")]) == 0
    written = sorted((tmp_path / "new/out").iterdir())
    assert [one.name for one in written] == ["Zoë's page.1.png", "Zoë's page.2.png"]
    assert capsys.readouterr().out.splitlines() == list(map(str, written))
    for one, truth in zip(written, (snail, bee), strict=True):
        assert read(one).shape == (500, 900, 4)
        assert pages.overlap(read(one)[..., 3], truth, 2) > 0.95


def test_a_box_picks_one_and_an_older_result_beside_it_is_named(photo, tmp_path, capsys):
    path, (bee, _) = photo
    run(["cut", str(path), "--out", str(tmp_path / "out")])
    assert run(["cut", str(path), "--out", str(tmp_path / "out"), "--box", "50,100,320,400"]) == 0
    assert pages.overlap(read(tmp_path / "out/Zoë's page.1.png")[..., 3], bee, 2) > 0.95
    assert "page.2.png is from an earlier run" in capsys.readouterr().err


def test_a_translucent_picture_is_written_as_it_is(tmp_path):
    art = np.random.default_rng(0).integers(0, 256, (80, 90, 4), np.uint8)
    art[..., 3] = np.minimum(art[..., 3], 102)
    write_image(tmp_path / "ghost.png", art)
    assert run(["cut", str(tmp_path / "ghost.png"), "--out", str(tmp_path)]) == 0
    assert np.array_equal(read(tmp_path / "ghost.1.png"), art)


def test_a_blank_page_is_an_error_a_doubt_is_a_warning_and_the_rest_is_written(tmp_path, capsys):
    page = pages.blank_page((400, 400))
    write_image(tmp_path / "blank.png", pages.photographed(page))
    cv2.circle(page, (400, 200), 150, (20, 190, 230), -1)
    write_image(tmp_path / "sun.png", pages.photographed(page))
    assert run(["cut", str(tmp_path), "--out", str(tmp_path / "out")]) == 1
    errors = capsys.readouterr().err
    assert "error: No drawing was found in blank.png" in errors
    assert "warning: sun.1.png: The drawing runs off" in errors
    assert [one.name for one in (tmp_path / "out").iterdir()] == ["sun.1.png"]


@pytest.mark.parametrize("box", ["1,2,3", "0.1,0.1,0.9,0.9", "a,b,c,d"])
def test_a_box_that_is_not_four_pixels_is_refused(box, capsys):
    with pytest.raises(SystemExit):
        run(["cut", "photo.jpg", "--out", "out", "--box", box])
    assert "two opposite corners" in capsys.readouterr().err
