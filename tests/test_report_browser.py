import shutil
from pathlib import Path

import pytest
from report_samples import rows, run

SCRIPT = "<script>document.title = 'run'</script><img src=x.png>"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    def open_report(width=1280, scheme="light"):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        page.on("request", lambda request: fetched.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(address)
        return page

    context, address = browser.new_context(), Path("report.html").resolve().as_uri()
    fetched, complaints = [], []
    yield open_report
    context.close()
    assert (set(fetched), complaints) == ({address}, [])


@pytest.fixture
def elsewhere(spawn):
    """Playwright keeps an event loop running in this thread, so the command gets a process of its own."""
    return lambda *arguments: spawn(*arguments).communicate(timeout=120)


def test_the_page_fits_and_is_legible_at_both_widths_in_light_and_dark(elsewhere, server, visit):
    answers = [
        row
        for number in range(25)
        for row in rows(f"laboratory/{'long_' * 6}{number}", "ten zero seven", answer="ten", cost_usd=number)
    ]
    run(elsewhere, server, "grade", answers, "--format", "html", "--output", "report.html")
    for width, scheme in [(1280, "light"), (1280, "dark"), (360, "light"), (360, "dark")]:
        page = visit(width, scheme)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == width
        ink, paper = page.evaluate(
            "['color', 'backgroundColor'].map(name => +getComputedStyle(document.body)[name].match(/\\d+/)[0])"
        )
        assert (paper - ink if scheme == "light" else ink - paper) > 180
        counts = [
            page.locator(each).count() for each in (".intervals circle", ".scatter circle", ".heat tbody td")
        ]
        assert counts == [25, 25, 75]
        assert page.locator(".intervals svg").first.bounding_box()["width"] > 200


def test_a_cell_leads_to_its_answer_even_among_many_questions(elsewhere, server, visit):
    answers = rows(SCRIPT, "ten " * 119 + "seven")
    run(elsewhere, server, "grade", answers, "--format", "html", "--with-answers", "--output", "report.html")
    page = visit()
    last, card = page.locator(".heat a").last, page.locator("aside:visible")
    assert (last.is_visible(), card.count()) == (False, 0)
    page.get_by_text("Q101 to Q120").click()
    last.click()
    for text in (f"seven {SCRIPT}", "Why did pot 120 crack?", "7/10, gate passed", "About C2."):
        assert text in card.inner_text()
    card.get_by_text("Close").click()
    assert (card.count(), page.title()) == (0, "kilns-1")
