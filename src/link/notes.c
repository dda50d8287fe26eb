// The notes that the linker writes, and the build id that goes into one of them.
#include "link/passes.h"

#include <errno.h>
#include <md5.h>
#include <sha1.h>
#include <sys/random.h>

enum { UUID_LENGTH = 16 };

typedef struct {
    Elf64_Nhdr header;
    char owner[sizeof ELF_NOTE_GNU];
} GnuNote;

Section *make_note(Link *link, const char *name, uint32_t type, uint64_t alignment, Str contents) {
    Buffer bytes = {.arena = link->arena};
    GnuNote note = {{sizeof note.owner, (uint32_t)contents.length, type}, ELF_NOTE_GNU};
    buffer_append(&bytes, &note, sizeof note);
    buffer_str(&bytes, contents);
    buffer_fill(&bytes, 0, align_up(contents.length, alignment) - contents.length);
    Section *section = make_section(link, name, SHT_NOTE, SHF_ALLOC, alignment, bytes.length);
    section->bytes = bytes.bytes;
    return section;
}

void make_build_id(Link *link) {
    // Some profilers and crash reporters know only ids as long as SHA-1's.
    static const uint8_t lengths[] = {[BUILD_ID_FAST] = SHA1_DIGEST_LENGTH,
                                      [BUILD_ID_SHA1] = SHA1_DIGEST_LENGTH,
                                      [BUILD_ID_MD5] = MD5_DIGEST_LENGTH,
                                      [BUILD_ID_UUID] = UUID_LENGTH};
    BuildIdStyle style = link->options->build_id_style;
    char bytes[SHA1_DIGEST_LENGTH] = {0};
    Str id = style == BUILD_ID_GIVEN ? link->options->build_id : (Str){bytes, lengths[style]};
    if (style == BUILD_ID_UUID && getrandom(bytes, id.length, 0) != (ssize_t)id.length)
        fail("cannot get random bytes for the build id: %s", strerror(errno));
    if (id.length != 0)
        link->tables.build_id = make_note(link, ".note.gnu.build-id", NT_GNU_BUILD_ID, 4, id);
}

bool build_id_needs_image(const Link *link) {
    BuildIdStyle style = link->options->build_id_style;
    return style == BUILD_ID_SHA1 || style == BUILD_ID_MD5;
}

void write_build_id(Link *link) {
    const Section *note = link->tables.build_id;
    if (!note || !note->is_live)
        return;
    uint64_t offset = section_offset(note) + sizeof(GnuNote);
    uint8_t *image = (uint8_t *)link->image;
    if (link->options->build_id_style == BUILD_ID_FAST) {
        memcpy(image + offset, link->digest, sizeof link->digest);
        close_stretch(link, image_stretch(link, offset, sizeof link->digest));
    } else if (link->options->build_id_style == BUILD_ID_SHA1) {
        SHA1_CTX state;
        SHA1Init(&state);
        SHA1Update(&state, image, link->file_size);
        SHA1Final(image + offset, &state);
    } else if (link->options->build_id_style == BUILD_ID_MD5) {
        MD5_CTX state;
        MD5Init(&state);
        MD5Update(&state, image, link->file_size);
        MD5Final(image + offset, &state);
    }
}
