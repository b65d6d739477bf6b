# SPDX-License-Identifier: MIT
"""Opens exported pages in headless Chromium."""

import base64
import contextlib
import io
import json
import os
import shutil
from urllib.parse import parse_qsl, urlsplit

from PIL import Image
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By

from harness import wait_until

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage"),
    *("--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1280,1400"),
]


def decoded(address):
    return Image.open(io.BytesIO(base64.b64decode(address.split(",")[1])))


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        service = Service(shutil.which("chromedriver"))
        self.driver = webdriver.Chrome(service=service, options=options)

    def close(self):
        self.driver.quit()

    def open(self, path, fragment=""):
        self.driver.get("about:blank")
        self.driver.get_log("performance")
        self.driver.get(path.as_uri() + fragment)
        wait_until(lambda: self.all("body[data-ready], p[role=alert]"))
        self.settle()

    def settle(self):
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.one(selector).text

    def press(self, within, label):
        button = next(each for each in self.all(f"{within} button") if each.text == label)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", button)
        button.click()
        self.settle()

    def follow(self, within, label):
        """Clicks the first link whose text begins so."""
        link = next(link for link in self.all(f"{within} a") if link.text.startswith(label))
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", link)
        link.click()
        self.settle()

    def address(self):
        """Once a zoom or a held key has reached it."""
        self.driver.execute_async_script("setTimeout(arguments[0], 250)")
        return dict(parse_qsl(urlsplit(self.driver.current_url).fragment))

    def back(self):
        self.driver.back()
        self.settle()

    def box(self, selector):
        """Where it is in the window."""
        return self.driver.execute_script(
            "return arguments[0].getBoundingClientRect().toJSON()", self.one(selector)
        )

    @contextlib.contextmanager
    def narrowed(self, width):
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        try:
            yield
        finally:
            self.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})

    def keys(self, selector, *keys):
        self.one(selector).send_keys(*keys)
        self.settle()

    def point_at(self, selector, x, y):
        """From the element's top left corner, in pixels."""
        element = self.one(selector)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        size = element.size
        return ActionChains(self.driver, duration=0).move_to_element_with_offset(
            element, round(x - size["width"] / 2), round(y - size["height"] / 2)
        )

    def click(self, selector, x, y):
        self.point_at(selector, x, y).click().perform()
        self.settle()

    def facts(self, within):
        return self.driver.execute_script(
            "return Object.fromEntries([...document.querySelectorAll(arguments[0])]"
            ".map((name) => [name.textContent, name.nextSibling.textContent]))",
            f"{within} dt",
        )

    def table(self, within):
        headings, *rows = self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".map((row) => [...row.cells].map((cell) => cell.textContent))",
            f"{within} tr",
        )
        return [dict(zip(headings, row)) for row in rows]

    def picture(self, selector):
        return self.driver.execute_script("return arguments[0].toDataURL()", self.one(selector))

    def image(self, selector):
        return decoded(self.picture(selector))

    def complaints(self):
        """All that the console was told, and every request but for the page's own data."""
        events = [
            json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")
        ]
        requests = [
            event["params"]["request"]["url"]
            for event in events
            if event["method"] == "Network.requestWillBeSent"
        ]
        foreign = [url for url in requests[1:] if not url.startswith(("data:", "blob:"))]
        return [entry["message"] for entry in self.driver.get_log("browser")] + foreign
