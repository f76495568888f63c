"""The audit's page in Firefox and WebKit. ONEHEAD_SCREENSHOTS=FOLDER keeps pictures of it."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from project import need
from sample_pages import FOCUS_IS_IN_VIEW, NARROWEST_TEXT, OPEN_ALL, TOO_WIDE, audit_page

pytestmark = pytest.mark.slow


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or need("firefox")
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(need("geckodriver"))) as driver:
        yield driver


@contextmanager
def webkit():
    """WebKitGTK has no headless mode, so it gets a screen of its own."""
    program = need("WebKitWebDriver")
    command = [need("Xvfb"), "-displayfd", "1", "-screen", "0", "1600x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            variables = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            service = webdriver.WebKitGTKService(program, env=variables)
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                yield driver
        finally:
            screen.terminate()


@pytest.mark.parametrize("browser", [firefox, webkit])
def test_the_page_fits_and_works_by_keyboard(project, browser):
    page = audit_page(project)
    with browser() as driver:
        driver.set_window_size(1500, 950)
        for width in (360, 1024):
            # No window can be made as narrow as a phone, but a frame can.
            frame = f'<iframe src="{page.name}" width="{width}" height="750"></iframe>'
            driver.get(project.write(f"{width}.html", frame).as_uri())
            driver.switch_to.frame(0)
            walk(driver, f"{browser.__name__}-{width}.png")


def walk(driver, picture):
    def ask(expression):
        return driver.execute_script(f"return {expression}")

    def press(*keys):
        ActionChains(driver).send_keys(*keys).perform()

    def until(expression):
        WebDriverWait(driver, 30).until(lambda _: ask(expression))

    driver.find_element(By.TAG_NAME, "h1").click()
    press(Keys.TAB, Keys.TAB, Keys.ENTER)
    until("document.activeElement.matches('.request[open] > summary')")
    assert ask(FOCUS_IS_IN_VIEW)
    if folder := os.environ.get("ONEHEAD_SCREENSHOTS"):
        driver.save_screenshot(Path(folder, picture))
    press(Keys.ESCAPE)
    until("document.activeElement.textContent == 'see request 2'")
    assert not driver.find_elements(By.CSS_SELECTOR, ".request[open]")
    ask(OPEN_ALL)
    assert not ask(TOO_WIDE)
    assert ask(NARROWEST_TEXT) >= 240
