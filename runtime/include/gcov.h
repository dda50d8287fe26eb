/* Control of the counters in a program that is built with --coverage. */
#ifndef _GCOV_H
#define _GCOV_H
/* Writes the counts now. They are not written again, even at exit, until they are reset. */
void __gcov_dump(void);
/* Sets all counts to zero. */
void __gcov_reset(void);
#endif
