"""Opens a page in headless Chromium with probe.js added, and prints what the probe saw.

    browse.py PAGE LINE
"""
import html
import os
import pathlib
import re
import subprocess
import sys
import tempfile

page = pathlib.Path(sys.argv[1]).read_text(encoding="utf-8")
probe = pathlib.Path(__file__).with_name("probe.js").read_text(encoding="utf-8")
script = f"<script>const probedLine = {int(sys.argv[2])};\n{probe}</script>"
with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
    copy = pathlib.Path(folder, "page.html")
    copy.write_text(page.replace("</title>", "</title>" + script, 1), encoding="utf-8")
    command = ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
               "--disable-background-networking", "--disable-component-update", "--disable-sync",
               f"--user-data-dir={folder}/profile", "--dump-dom", copy.as_uri()]
    if os.geteuid() == 0:
        command.append("--no-sandbox")
    shown = subprocess.run(command, check=True, capture_output=True, timeout=120).stdout
print(html.unescape(re.search(r"<output>(.*)</output>", shown.decode(), re.S)[1]))
