"""Drives the page of examples/web in headless Chromium, from a server on loopback."""

import base64
import functools
import http.server
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from rig import Node, Tensor, serialize

DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, data] of Object.entries(files))
    dataTransfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], name,
      { type: name.endsWith(".jpg") ? "image/jpeg" : "" }));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
MARKUP = "<img src=x onerror=alert(1)><b>"


@pytest.fixture
def page(build_dir):
    expect.set_options(timeout=120_000)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=build_dir / "web")
    with (
        http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server,
        sync_playwright() as driver,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{server.server_port}/"
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests = []
        page.context.on("request", lambda request: requests.append((request.method, request.url)))
        page.goto(origin)
        yield page
        server.shutdown()
    assert all(method == "GET" and url.startswith(origin) for method, url in requests)


def drop(page, files):
    page.evaluate(DROP, {name: base64.b64encode(data).decode() for name, data in files.items()})


def test_the_page(page, corpus):
    best = page.locator("#answer td").first
    expect(best).to_have_text("three")

    model, photo = corpus / "models/mobilenet_v2_224_int8.tflite", corpus / "inputs/parrot.jpg"
    drop(page, {path.name: path.read_bytes() for path in (model, photo)})
    expect(best).to_have_text("macaw")
    expect(page.locator("#time")).to_contain_text("ms")
    expect(page.locator("#layers")).to_contain_text("CONV_2D")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    drop(page, {"cut.tflite": model.read_bytes()[:1000]})
    expect(page.locator("#error")).not_to_be_empty()
    expect(page.locator("#answer")).to_be_empty()

    image = Tensor("float32", (1, 1, 1, 3), name=MARKUP)
    named = serialize(Node("ABS", [image], [Tensor("float32")]))
    drop(page, {f"{MARKUP}.tflite": named, "labels.txt": f"{MARKUP}\r\n".encode() * 3})
    expect(best).to_have_text(MARKUP)
    expect(page.locator("#tensors td").first).to_have_text(MARKUP)
    assert page.locator("img, b").count() == 0
