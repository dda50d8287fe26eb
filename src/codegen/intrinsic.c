// The messages for intrinsics that cannot be had.
#include "codegen/intrinsic.h"

const char *intrinsic_fault(Arena *arena, const FeatureTable *features,
                            const IrIntrinsic *request) {
    if (request->lacks != 0) {
        const char *name = feature_name(features, request->lacks);
        const char *sign = features->cores ? "+" : "";
        return arena_format(arena,
                            "this call needs '%s%s'%s, or '__attribute__((target(\"%s%s\")))' on "
                            "the function that makes it",
                            *sign ? sign : "-m", name, *sign ? " in '-march'" : "", sign, name);
    }
    if (request->immediate > request->largest)
        return arena_format(arena, "the last argument of this intrinsic must be from %u to %u",
                            request->least, request->largest);
    return NULL;
}

const char *intrinsic_misfit(Arena *arena, const IrIntrinsic *request) {
    return arena_format(arena, "no instruction '%.*s' takes these operands",
                        STR_ARGS(request->name));
}
