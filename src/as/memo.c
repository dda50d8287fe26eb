// Most lines of a compiler's output have been seen before, letter for letter. The bytes of an
// instruction that depends on nothing but its text are kept, and a repeat of it is only copied.
#include "as/assembler.h"

enum { MEMO_BITS = 12, LONGEST_TEXT = 42, LONGEST_CODE = 16 };

struct Memo {
    char code[LONGEST_CODE];
    uint32_t epoch;
    uint8_t code_length;
    uint8_t text_length; // zero in an unused memo
    char text[LONGEST_TEXT];
};
_Static_assert(sizeof(Memo) == 64, "a memo is one cache line");

static NO_INLINE void run_and_remember(Assembler *assembler, const void *word, Str line,
                                       Memo *memo) {
    const ObjSection *section = assembler->stream->section;
    size_t start = section->data.length;
    uint32_t loose_ends = section->fixups.count + section->stretches.count;
    assembler->is_repeatable = true;
    assembler->stream->target->assemble(assembler, word);
    size_t length = section->data.length - start;
    if (!assembler->is_repeatable || length == 0 || length > LONGEST_CODE ||
        loose_ends != section->fixups.count + section->stretches.count ||
        assembler->at != line.text + line.length)
        return;
    memo->epoch = assembler->memo_epoch;
    memo->code_length = (uint8_t)length;
    memo->text_length = (uint8_t)line.length;
    memcpy(memo->code, section->data.bytes + start, length);
    memcpy(memo->text, line.text, line.length);
}

void as_run_target_word(Assembler *assembler, const void *word, Str name) {
    const Input *input = assembler->input;
    // A quoted name does not lie in the text.
    size_t offset = (uintptr_t)name.text - (uintptr_t)input->text.text;
    const char *end =
        offset < input->text.length && assembler->memos
            ? memchr(name.text, '\n', MIN(input->text.length - offset, LONGEST_TEXT + 1))
            : NULL;
    if (!end || assembler->describes_text) {
        assembler->stream->target->assemble(assembler, word);
        return;
    }
    Str line = {name.text, end - name.text};
    Memo *memo = &assembler->memos[hash_bytes(line) >> (64 - MEMO_BITS)];
    if (memo->epoch != assembler->memo_epoch ||
        !str_equal(line, (Str){memo->text, memo->text_length})) {
        run_and_remember(assembler, word, line, memo);
        return;
    }
    Buffer *data = &assembler->stream->section->data;
    memcpy(buffer_reserve(data, LONGEST_CODE), memo->code, LONGEST_CODE);
    data->length += memo->code_length;
    assembler->at = end;
}

void as_expect_text(Assembler *assembler, size_t length) {
    enum { SHORTEST_WORTH_MEMOS = 16 << 10 };
    if (!assembler->memos && length >= SHORTEST_WORTH_MEMOS)
        assembler->memos =
            heap_take(assembler->arena->heap, sizeof(Memo) << MEMO_BITS, sizeof(Memo));
}
