// What the source's types say about the memory that a load, store or copy touches. An access tag
// stands by itself, with no table behind it, so it means the same in every function. Its parts are
// hashes, and when two collide the accesses only seem likelier to overlap. 0 may touch anything.
#pragma once

#include "base/core.h"

// The kind of scalar. Pointers take the numbers from ACCESS_POINTER up, by what they point to.
enum {
    ACCESS_ANY,
    ACCESS_BOOL,
    ACCESS_SHORT,
    ACCESS_INT,
    ACCESS_LONG,
    ACCESS_FLOAT,
    ACCESS_DOUBLE,
    ACCESS_OTHER,
    ACCESS_POINTER, // to anything
    ACCESS_KINDS = 1 << 8,
    ACCESS_RECORDS = 1 << 15,
    ACCESS_MEMBERS = 1 << 8,
};

// A scalar, in a member of the innermost struct that is known to hold it. Record 0 is none.
static inline uint32_t access_tag(uint32_t kind, uint32_t record, uint32_t member) {
    return kind + ACCESS_KINDS * (member % ACCESS_MEMBERS + ACCESS_MEMBERS * record);
}

static inline uint32_t access_kind(uint32_t tag) {
    return tag % ACCESS_KINDS;
}

static inline uint32_t access_record(uint32_t tag) {
    return tag / (ACCESS_KINDS * ACCESS_MEMBERS);
}

// Some part of an aggregate has a tag of another form: the union of ACCESS_AGGREGATE and of a bit
// for each kind of scalar and each struct that the aggregate is made of.
#define ACCESS_AGGREGATE (UINT32_C(1) << 31)
enum { ACCESS_RECORD_BITS = 30 - ACCESS_POINTER };

static inline uint32_t access_kind_bit(uint32_t kind) {
    return 1U << MIN(kind, ACCESS_POINTER);
}

static inline uint32_t access_record_bit(uint32_t record) {
    return 2U << ACCESS_POINTER << record % ACCESS_RECORD_BITS;
}

static inline bool access_may_be_in(uint32_t tag, uint32_t aggregate) {
    if (tag & ACCESS_AGGREGATE)
        return true;
    if (access_record(tag) != 0)
        return aggregate & access_record_bit(access_record(tag));
    return aggregate & (access_kind_bit(access_kind(tag)) | access_kind_bit(ACCESS_ANY));
}

static inline bool access_may_overlap(uint32_t a, uint32_t b) {
    if (a == 0 || b == 0)
        return true;
    if ((a | b) & ACCESS_AGGREGATE)
        return access_may_be_in(MIN(a, b), MAX(a, b));
    if (access_record(a) != 0 && access_record(b) != 0)
        return a / ACCESS_KINDS == b / ACCESS_KINDS;
    uint32_t low = MIN(access_kind(a), access_kind(b));
    return low == ACCESS_ANY || low == ACCESS_POINTER || access_kind(a) == access_kind(b);
}

// The tag for one access that stands for two.
static inline uint32_t access_merge(uint32_t a, uint32_t b) {
    if (a == b)
        return a;
    return !((a | b) & ACCESS_AGGREGATE) && access_kind(a) == access_kind(b) ? access_kind(a) : 0;
}
