import contextlib
import os
import shutil
from pathlib import Path

# The tests' models are so small that threads only add waiting. Child processes inherit this.
os.environ["OMP_NUM_THREADS"] = "1"

import pytest
from hypothesis import settings

from letdgl import plugins
from letdgl.graph.assembly import Assembler
from letdgl.graph.recipe import Recipe
from letdgl.models.registry import make_config
from letdgl.storage.home import home
from tests.support.commands import run_cli
from tests.support.samples import DEMO, TINY_CONFIG, write_encoder

_QUIET_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]

DESK = {"viewport": {"width": 1200, "height": 800}, "locale": "en-GB"}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _outside_the_checkout(tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("work")):
        yield


@pytest.fixture(scope="session", autouse=True)
def _a_home_of_their_own(tmp_path_factory):
    """Converted models stay out of the user's LETDGL_HOME, and its downloads are shared."""
    folder = tmp_path_factory.mktemp("home")
    for name in ("pkuseg", "encoders"):
        (home() / name).mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to((home() / name).resolve())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LETDGL_HOME", str(folder))
        yield


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def cli():
    return run_cli


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny_config(tmp_path_factory):
    path = tmp_path_factory.mktemp("config") / "tiny.toml"
    path.write_text(TINY_CONFIG)
    return path


@pytest.fixture(scope="session")
def recipe_flags(tiny_encoder):
    return ["--lexicon", "sample", "--segmenters", "jieba,chars", "--encoder", str(tiny_encoder)]


@pytest.fixture(scope="session")
def tiny_recipe(tiny_encoder):
    config = make_config({"recipe": {"lexicon": "sample", "segmenters": ["jieba", "chars"]}})
    return Recipe.make(config.recipe, encoder=str(tiny_encoder))


@pytest.fixture(scope="session")
def assembler(tiny_recipe):
    return Assembler(tiny_recipe)


@pytest.fixture(scope="session")
def real_recipe():
    """The default segmenters and tokenizer, which are downloaded on first use."""
    return Recipe.make(make_config({"recipe": {"lexicon": "sample"}}).recipe, encoder="bilstm")


@pytest.fixture(scope="session")
def tiny_cache(tmp_path_factory, recipe_flags):
    folder = tmp_path_factory.mktemp("caches") / "dev"
    run_cli("build", DEMO / "dev.tsv", "--out", folder, *recipe_flags).ok()
    return folder


@pytest.fixture(scope="session")
def tiny_run(tmp_path_factory, tiny_cache, tiny_config):
    folder = tmp_path_factory.mktemp("runs") / "tiny"
    data = ["--train", DEMO / "train.tsv", "--dev", tiny_cache]
    run_cli("train", *data, "--config", tiny_config, "--precision", "fp32", "--out", folder).ok()
    return folder


@pytest.fixture(scope="session")
def aligned_run(tmp_path_factory, recipe_flags):
    """Untrained."""
    folder = tmp_path_factory.mktemp("runs") / "aligned"
    run_cli("init", *recipe_flags, "--out", folder).ok()
    return folder


@pytest.fixture(scope="session")
def trained_aligned_run(tmp_path_factory, tiny_cache):
    folder = tmp_path_factory.mktemp("runs") / "trained"
    flags = ["--epochs", 8, "--patience", 8, "--batch-size", 4, "--learning-rate", 0.005]
    flags += ["--near-misses", 0.5, "--precision", "fp32"]
    run_cli(
        "train", "--model", "aligned", "--train", tiny_cache, "--dev", tiny_cache, *flags, "--out", folder
    ).ok()
    return folder


@pytest.fixture
def forget_plugins():
    """Makes the process one that has never seen a plug-in, when it is called and when the test ends."""

    def forget():
        plugins.REGISTERED.clear()
        plugins.LOADED_FILES.clear()
        plugins._load_entry_points.cache_clear()

    yield forget
    forget()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the pages' tests need chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_QUIET_BROWSER)


@pytest.fixture
def open_page(browser):
    """Opens a file with the network off. Any error, dialog or request for something else fails the test."""
    context = browser.new_context(offline=True, viewport={"width": 1200, "height": 900})
    context.set_default_timeout(10_000)
    faults = []

    def open_(path):
        address, page = Path(path).resolve().as_uri(), context.new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        page.goto(address)
        return page

    yield open_
    context.close()
    assert not faults


@pytest.fixture(autouse=True)
def _no_settings_of_the_users(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for name in ("LETDGL_API_KEY", "LETDGL_KEEPER_KEY", "LETDGL_MESSAGE_LOG"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def visit(browser):
    """Opens the page. Any error, dialog or request to another host fails the test."""
    faults = []
    with contextlib.ExitStack() as stack:

        def visit_(url, settings=DESK, key=None):
            page = stack.enter_context(browser.new_context(**settings)).new_page()
            # The browser itself reports each refusal, which the page expects.
            page.on("console", lambda message: "status of 4" in message.text or faults.append(message.text))
            page.on("pageerror", lambda error: faults.append(error.message))
            page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
            page.on(
                "request", lambda request: url.partition("/#")[0] in request.url or faults.append(request.url)
            )
            page.goto(url)
            if key:
                page.fill("input[type=password]", key)
                page.keyboard.press("Enter")
                page.wait_for_selector("nav a[href='#ask']")
            return page

        yield visit_
    assert not faults
