import pytest
from synthetic import frame, polygon_list, polygons

import landloom

AWKWARD = (
    "<script>document.title='x'</script>",
    '$\\frac$ & "quoted"',
    "森林 " + "long " * 12 + "name",
)


def visit(browser, path, width=1200):
    page = browser.new_page(viewport={"width": width, "height": 800})
    trouble = []
    page.on("console", lambda message: trouble.append(message.text))
    page.on(
        "request",
        lambda request: trouble.append(request.url) if request.url[:4] == "http" else None,
    )
    page.goto(path.as_uri())
    assert trouble == []
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    return page


@pytest.mark.parametrize("width", [1200, 360])
def test_the_report_shows_everything_and_users_text_stays_text(tmp_path, browser, scene, width):
    landloom.classify(
        scene, polygons(AWKWARD), tmp_path / "m.tif", trees=10, report=tmp_path / "r.html"
    )
    page = visit(browser, tmp_path / "r.html", width)
    text = page.inner_text("main")
    assert (page.title(), page.locator("script").count()) == ("Land-cover map: m.tif", 0)
    assert page.inner_text("#headline") == "100.0%"
    for expected in (
        *AWKWARD,
        "not design-based estimates",
        "kappa",
        "Out-of-bag",
        "Resubstitution",
        "Producer's accuracy",
        "Separability",
        "Band importance",
        "Spectral signatures",
    ):
        assert expected in text
    assert page.locator(".matrix .right").all_inner_texts() == ["300"] * 3
    bar, picture = (
        page.locator(part).first.bounding_box()["width"] for part in (".scale", ".picture")
    )
    assert "200 m" in text
    assert bar / picture == pytest.approx(200 / 1200, abs=0.003)


def test_a_model_that_cannot_be_cross_validated_says_so(tmp_path, browser, scene):
    landloom.train(
        scene, frame(polygon_list()[::3]), method="max-likelihood", report=tmp_path / "r.html"
    )
    text = visit(browser, tmp_path / "r.html").inner_text("main")
    assert "Nothing could be cross-validated" in text
    assert "Out-of-bag" not in text
