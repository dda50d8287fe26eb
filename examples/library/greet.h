// A library of two members, built as an archive and as a shared library.
#pragma once

void hello(const char *name);
void goodbye(const char *name);
