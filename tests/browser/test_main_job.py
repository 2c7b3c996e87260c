import socket
import sys

import pandas as pd
import psutil
from playwright.sync_api import expect

from tests.browser.main_job import select_restart_and_export
from tests.browser.server import PYTHON


def test_potato_from_upload_to_the_downloaded_list(shared, page, serve, tmp_path):
    potato = shared / "decisions" / "potato"
    lines = pd.read_csv(potato / "lines.csv", dtype=str, keep_default_na=False)
    lines.loc[lines.cohort == "2019", "selected"] = ""
    lines.to_csv(tmp_path / "lines.csv", index=False)
    server = serve(tmp_path / "potato.sqlite")
    page.goto(server.url)
    page.get_by_role("button", name="Upload your own").click()
    page.locator("input[type=file]").set_input_files([tmp_path / "lines.csv", potato / "markers.csv.gz"])
    page.get_by_role("button", name="Import 2 files").click()
    page.get_by_role("button", name="Go to selecting").click()
    expect(page.get_by_role("row", name="2019 135 Waiting")).to_be_visible()
    select_restart_and_export(page, server)


def test_the_demo_from_an_empty_app_to_the_downloaded_list(page, serve, tmp_path):
    server = serve(tmp_path / "demo.sqlite")
    page.goto(server.url)
    page.get_by_role("button", name="Try the demo").click()
    expect(page.get_by_text("Simulated data")).to_be_visible()
    select_restart_and_export(page, server)

    # Wine keeps a program's sockets in a process of its own.
    if sys.executable not in PYTHON:
        return
    sockets = psutil.Process(server.process.pid).net_connections()
    listening = [each for each in sockets if each.status == psutil.CONN_LISTEN]
    assert [(each.family, each.laddr.ip) for each in listening] == [(socket.AF_INET, "127.0.0.1")]
    assert {each.raddr.ip for each in sockets if each.raddr} == {"127.0.0.1"}
