"""Prints the bytes of each object that an ELF file defines, sorted by name."""

import struct
import sys

SYMBOL_TABLE, NO_BITS, OBJECT = 2, 8, 1

with open(sys.argv[1], "rb") as file:
    image = file.read()
(table,), (count,) = struct.unpack_from("<Q", image, 40), struct.unpack_from("<H", image, 60)
sections = [struct.unpack_from("<IIQQQQI", image, table + 64 * i) for i in range(count)]
*_, start, size, names = next(section for section in sections if section[1] == SYMBOL_TABLE)
lines = []
for name, kind, _, home, value, length in struct.iter_unpack("<IBBHQQ", image[start:start + size]):
    if kind & 15 == OBJECT:
        place = sections[home][4] + value
        data = bytes(length) if sections[home][1] == NO_BITS else image[place:place + length]
        place = sections[names][4] + name
        lines.append(f"{image[place:image.index(0, place)].decode()} {data.hex()}")
print(*sorted(lines), sep="\n")
