"""Writes damaged copies of files: mutate.py SEED COPIES FILE..."""
import random
import sys
from pathlib import Path

random.seed(int(sys.argv[1]))
for name in sys.argv[3:]:
    original = Path(name).read_bytes()
    for copy in range(int(sys.argv[2])):
        image = bytearray(original)
        for _ in range(random.randint(1, 12)):
            # The tables lie near the two ends.
            place = random.randrange(-3000, 3000) % len(image)
            size = random.choice([1, 1, 2, 4, 8])
            byte = random.choice([0, 1, 0x7F, 0xFF, random.randrange(256)])
            image[place:place + size] = bytes([byte] * size)
        if copy % 10 == 0:
            del image[random.randrange(len(image)):]
        Path(f"mutant-{copy}-{Path(name).name}").write_bytes(image)
