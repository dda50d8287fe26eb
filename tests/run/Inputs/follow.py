"""Follows a page as a reader would: saves its files, types its commands and checks their output."""
import re
import subprocess
import sys

MARK = "\x1e"

script = []
steps = []
with open(sys.argv[1]) as page:
    blocks = re.findall(r"(?:as `(\S+)`:\n\n)?```(\w+)\n(.*?)```", page.read(), re.S)
for name, language, text in blocks:
    if language != "console":
        script.append(f"cat > {name} << '{MARK}'\n{text}{MARK}")
        continue
    for step in re.split(r"^\$ ", text, flags=re.M)[1:]:
        command, *expected = step.splitlines()
        steps.append((command, expected))
        script.append(f"{{ {command}; }} || exit; echo {MARK}")

run = subprocess.run(["bash", "-c", "\n".join(script)], stdout=subprocess.PIPE, text=True)
outputs = run.stdout.split(MARK + "\n")
if run.returncode:
    sys.exit(f"failed: {steps[len(outputs) - 1][0]}")
for (command, expected), output in zip(steps, outputs):
    lines = iter(output.splitlines())
    for line in expected:
        pattern = ".*".join(map(re.escape, line.split("...")))
        if not any(re.fullmatch(pattern, actual) for actual in lines):
            sys.exit(f"{command}\nprinted\n{output}and not\n{line}")
print(f"{len(steps)} commands")
