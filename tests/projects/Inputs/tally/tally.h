// Adds up the squares of numbers, for each thread.
extern _Thread_local int tally_count;
void tally_add(double number);
double tally_length(void);
