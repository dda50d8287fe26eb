// Running passes on functions that were written as text, which is how a pass is tested alone.
#include "opt/text.h"

#include "opt/pipeline.h"

void opt_run_on_text(const IrFile *file, const Dialect *dialect, const OptOptions *options,
                     Buffer *text) {
    Arena arena = {.heap = text->arena->heap};
    Arena scratch = {.heap = arena.heap};
    Ssa ssa = {.function.arena = &arena, .symbols = &file->symbols, .scratch = &scratch};
    Optimizer o = {.ssa = &ssa,
                   .scratch = &scratch,
                   .dialect = dialect,
                   .rewrites_left = opt_rewrites_allowed(options),
                   .options = options,
                   .text = text};
    ssa_print_symbols(&file->symbols, text);
    for (uint32_t i = 0; i < file->functions.count; i++) {
        ssa_assign(&ssa, file->functions.items[i]);
        opt_begin_function(&o);
        opt_observe(&o, "build");
        for (Phase phase = 0; phase < PHASE_COUNT; phase++)
            opt_run_phase(&o, phase);
        opt_observe_result(&o);
    }
}
