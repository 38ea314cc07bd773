"""What a visitor can see and reach: contrast, the first screen, a phone and the keyboard."""

import pytest

from benchmarks.browser import PASSK, serving
from tests.browser.driving import answer, field, settled
from tests.support import ROOT

PAGES = ["", "users", "heterogeneity", "calculator"]
_GREY_CONTRASTS = """() => {
    const canvas = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
    const paint = (colour, opacity) => {
        Object.assign(canvas, {fillStyle: colour, globalAlpha: opacity}).fillRect(0, 0, 1, 1);
        return [...canvas.getImageData(0, 0, 1, 1).data].slice(0, 3);
    };
    const linear = c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4;
    const light = rgb => [0.2126, 0.7152, 0.0722]
        .reduce((sum, weight, i) => sum + weight * linear(rgb[i] / 255), 0.05);
    const found = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        const text = texts.currentNode.data.trim(), node = texts.currentNode.parentElement;
        if (!text || !node.checkVisibility({opacityProperty: true, visibilityProperty: true})
            || node.closest(':disabled, [disabled], [data-testid=stIconMaterial]')) continue;
        const styles = [];
        for (let up = node; up; up = up.parentElement) styles.unshift(getComputedStyle(up));
        let opacity = 1, back = paint('white', 1);
        for (const style of styles) back = paint(style.backgroundColor, opacity *= style.opacity);
        const own = styles.at(-1), drawn = node instanceof SVGElement;
        const fill = drawn && own.fill !== 'currentcolor' ? own.fill : own.color;
        const ink = paint(fill, opacity * own.fillOpacity), pair = [light(ink), light(back)];
        if (Math.max(...ink) - Math.min(...ink) < 40)
            found.push([Math.max(...pair) / Math.min(...pair), drawn, text]);
    }
    return found;
}"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """A run with reference labels, whose page has the most to say."""
    file = tmp_path_factory.mktemp("labelled") / "agent.csv"
    rows = [
        f"t{task},{trial},{passed},{('pass' if passed else 'fail') if trial == task % 8 else ''}"
        for task in range(60)
        for trial in range(8)
        for passed in [trial >= task % 5]
    ]
    file.write_text("\n".join(["task_id,trial,passed,human", *rows]))
    with serving([*PASSK, "dashboard", file, "--label-column", "human"], cwd=ROOT) as server:
        yield server.url


@pytest.mark.parametrize("path", PAGES)
def test_a_page_is_legible_on_a_laptop_and_a_phone(visitor, url, path):
    page = visitor(f"{url}/{path}")
    page.set_viewport_size({"width": 1280, "height": 720})
    chart = page.get_by_test_id("stVegaLiteChart").first
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        page.reload()
        texts = settled(page).evaluate(_GREY_CONTRASTS)
        assert {drawn for _, drawn, _ in texts} == {True, False}
        assert min(texts)[0] >= 4.5, sorted(texts)[:9]
    for box in (answer(page).bounding_box(), chart.bounding_box()):
        assert box["y"] + box["height"] <= 720

    page.set_viewport_size({"width": 390, "height": 844})
    main = settled(page).get_by_test_id("stMain")
    assert main.evaluate("main => main.scrollWidth <= main.clientWidth")


def test_the_run_is_offered_only_where_it_is_used_and_is_kept_meanwhile(visitor, server):
    page = visitor(server.url)
    first = field(page, "Run").input_value()
    field(page, "Run").focus()
    for key in ("ArrowDown", "End", "Enter"):
        page.keyboard.press(key)
    chosen = field(settled(page), "Run").input_value()
    assert chosen != first
    for title in ("Compare", "Calculator", "Users"):
        page.get_by_test_id("stTopNavLink").filter(has_text=title).last.press("Enter")
        page.get_by_role("heading", name=title).first.wait_for()
        assert field(settled(page), "Run").is_visible() == (title == "Users")
    assert field(page, "Run").input_value() == chosen
