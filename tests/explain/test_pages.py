import html
import json
import os
import re
import shutil
import subprocess

import pytest

from eqsat.cli import main
from tests.manuals import EXAMPLES

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = "</script><!--<script><b id=injected>'&amp;"
DISABLED_FEATURES = ["gpu", "quic", "background-networking", "component-update", "sync"]
ERROR_HANDLER = "<script>const errors = []; window.onerror = (message) => errors.push(message);</script>"
PROBE = """<script>
const all = (query) => [...document.querySelectorAll(query)], texts = (query) => all(query).map((e) => e.textContent);
const observed = { errors, injected: all("#injected").length, before: texts("#before div"), after: texts("#after div"),
  highlighted: texts("#before .highlighted"), selected: texts("#egraph .eclass:nth-child(2) g:has(.selected) text"),
  unselected: texts("#egraph .eclass:nth-child(2) g:not(:has(.selected)) text"), peak: texts("text.peak"),
  points: [all("#cost .point").length, all("#size .point").length], bars: all("#lifetimes rect").length,
  functions: texts("#function option") };
all("#remaining tbody tr")[1].click();
observed.clicked = texts("#before .highlighted");
all("#egraph .eclass")[1].dispatchEvent(new Event("click"));
observed.refocused = texts("#egraph .eclass:nth-child(2) g text");
document.body.textContent = JSON.stringify(observed);
</script>"""


@pytest.fixture
def program(tmp_path):
    text = (EXAMPLES / "still-needed.mlir").read_text().replace("@main", f'@"{MARKUP}"')
    path = tmp_path / "<b id=injected>.mlir"
    path.write_text(f"{text}// {MARKUP}\n")
    return path


@pytest.mark.parametrize("command", [["explain", "--bufferize"], ["orders", "--budget=2"], ["costs"]])
def test_page_is_self_contained_and_escapes_input(command, program, tmp_path):
    assert main([*command, str(program), "--html", str(tmp_path / "page.html")]) == 0
    page = (tmp_path / "page.html").read_text()
    assert "<b id" not in page
    assert "&lt;b id=injected&gt;.mlir" in page
    assert "<td" in page
    assert not re.search(r"\b(src|href)=|url\(|@import", page)


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")
def test_the_page_in_a_browser(program, tmp_path):
    page = tmp_path / "page.html"
    assert main(["explain", str(program), "--bufferize", "--cost=ops", "--html", str(page)]) == 0
    page.write_text(page.read_text().replace("<body>", f"<body>{ERROR_HANDLER}").replace("</body>", f"{PROBE}</body>"))
    flags = ["--headless", "--no-first-run", f"--user-data-dir={tmp_path / 'profile'}"]
    flags += [f"--disable-{feature}" for feature in DISABLED_FEATURES]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    process = subprocess.run(
        [CHROMIUM, *flags, "--dump-dom", page.as_uri()], capture_output=True, text=True, timeout=120
    )
    observed = json.loads(html.unescape(re.search(r"<body>(\{.*\})\s*</body>", process.stdout, re.DOTALL)[1]))
    assert (observed["errors"], observed["injected"], observed["functions"]) == ([], 0, [f"@{MARKUP}"])
    assert observed["before"] == program.read_text().splitlines()
    assert any("memref.copy" in line for line in observed["after"])
    assert "linalg.abs" in observed["highlighted"][0]
    assert "tensor.insert" in observed["clicked"][0]
    assert observed["selected"][0] == "✓ linalg.generic{negf absf}"
    assert observed["unselected"][observed["unselected"].index("linalg.abs") + 1] == "+1"
    assert observed["refocused"][0] == "✓ argument or effect"
    assert observed["points"][0] == observed["points"][1] + 1 > 1
    assert (observed["bars"], observed["peak"][0].split(",")[0]) == (2, "peak: 512 bytes")
