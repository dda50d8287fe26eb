// Trouble with files that the kernel reports by a signal.
#pragma once

// Makes a write past `ulimit -f` fail like any other, and a mapped input that shrinks end the
// process with a message. Programs that are started later inherit neither.
void catch_file_faults(void);
