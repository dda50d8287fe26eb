// Which AArch64 architectures and processors have which features.
#include "machine/aarch64_features.h"

static const Feature rows[] = {
#define FEATURE(id, name, macros, needs, bit) {name, macros, needs},
#include "machine/aarch64_features.def"
#undef FEATURE
};

enum {
    V8_0 = A64_HAS_V8 | A64_HAS_FP | A64_HAS_SIMD,
    V8_1 = V8_0 | A64_HAS_CRC | A64_HAS_LSE | A64_HAS_RDMA,
    V8_3 = V8_1 | A64_HAS_JSCVT | A64_HAS_FCMA | A64_HAS_PAUTH | A64_HAS_RCPC,
    V8_4 = V8_3 | A64_HAS_DOTPROD | A64_HAS_FLAGM,
    V8_5 = V8_4 | A64_HAS_FRINT,
    MATRICES = A64_HAS_I8MM | A64_HAS_BF16,
    V9_0 = V8_5 | A64_HAS_V9 | A64_HAS_FP16FML,
    CORTEX_A55 = V8_1 | A64_HAS_FP16 | A64_HAS_RCPC | A64_HAS_DOTPROD,
};

static const FeatureGroup architectures[] = {
    {"armv8-a ", V8_0},
    {"armv8.1-a armv8.2-a ", V8_1},
    {"armv8.3-a ", V8_3},
    {"armv8.4-a armv8-r ", V8_4},
    {"armv8.5-a ", V8_5},
    {"armv8.6-a armv8.7-a armv8.8-a ", V8_5 | MATRICES},
    {"armv9-a ", V9_0},
    {"armv9.1-a armv9.2-a armv9.3-a ", V9_0 | MATRICES},
    {0},
};

static const FeatureGroup cores[] = {
    {"generic xgene1 ", V8_0},
    {"cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73 cortex-a57.cortex-a53 "
     "cortex-a72.cortex-a53 cortex-a73.cortex-a35 cortex-a73.cortex-a53 ",
     V8_0 | A64_HAS_CRC},
    {"emag exynos-m1 octeontx octeontx81 octeontx83 phecda thunderx thunderxt81 thunderxt83 "
     "thunderxt88 thunderxt88p1 ",
     V8_0 | A64_HAS_CRC | A64_HAS_CRYPTO},
    {"falkor qdf24xx ", V8_0 | A64_HAS_CRC | A64_HAS_CRYPTO | A64_HAS_RDMA},
    {"thunderx2t99 thunderx2t99p1 vulcan octeontx2 octeontx2f95 octeontx2f95mm octeontx2f95n "
     "octeontx2t93 octeontx2t96 octeontx2t98 ",
     V8_1 | A64_HAS_CRYPTO},
    {"cortex-a55 cortex-a65 cortex-a65ae cortex-a75 cortex-a76 cortex-a76ae cortex-a77 cortex-a78 "
     "cortex-a78ae cortex-x1 cortex-a75.cortex-a55 cortex-a76.cortex-a55 ares neoverse-e1 "
     "neoverse-n1 ",
     CORTEX_A55},
    {"cortex-a78c ", CORTEX_A55 | A64_HAS_FLAGM | A64_HAS_PAUTH},
    {"a64fx ", V8_1 | A64_HAS_FP16},
    {"tsv110 ", V8_1 | A64_HAS_FP16 | A64_HAS_CRYPTO},
    {"thunderx3t110 ", V8_3 | A64_HAS_CRYPTO | A64_HAS_SHA3 | A64_HAS_SM4 | A64_HAS_FP16FML},
    {"cortex-r82 ", V8_4},
    {"saphira ", V8_4 | A64_HAS_CRYPTO},
    {"neoverse-v1 neoverse-512tvb zeus ", V8_4 | A64_HAS_FP16FML | A64_HAS_RNG | MATRICES},
    {"ampere1 ", V8_5 | MATRICES},
    {"cortex-a510 cortex-a710 cortex-x2 ", V9_0 | MATRICES},
    {"neoverse-n2 neoverse-v2 demeter ", V9_0 | MATRICES | A64_HAS_RNG},
    {0},
};

static const FeatureGroup unoffered[] = {
    {"sve sve2 sve2-bitperm f32mm f64mm ", A64_HAS_SIMD | A64_HAS_FP16},
    {"sve2-aes ", A64_HAS_FP16 | A64_HAS_AES},
    {"sve2-sha3 ", A64_HAS_FP16 | A64_HAS_SHA3},
    {"sve2-sm4 ", A64_HAS_FP16 | A64_HAS_SM4},
    {"profile memtag sb ssbs predres tme ls64 mops ", 0},
    {0},
};

static const FeatureSynonym synonyms[] = {
    {"general-regs-only", "no-fp"}, {"nocrypto", "noaes+nosha2+nosm4"}, {"rdm", "rdma"}, {0}};

static const char harmless_options[] =
    "abi=lp64 little-endian tune= override= omit-leaf-frame-pointer pc-relative-literal-loads "
    "low-precision-div low-precision-sqrt low-precision-recip-sqrt sve-vector-bits= "
    "tls-dialect=desc tls-size=12 tls-size=24 harden-sls=none stack-protector-guard=global "
    "verbose-cost-dump fix-cortex-a53-835769 fix-cortex-a53-843419 ";

static const char refused_options[] =
    "abi= big-endian cmodel= strict-align harden-sls= "
    "track-speculation tls-dialect= tls-size= stack-protector-guard= stack-protector-guard-reg= "
    "stack-protector-guard-offset= android bionic musl no-glibc uclibc ";

static const ProcessorWord words[] = {{0}};

#ifdef __aarch64__
#include <sys/auxv.h>

static FeatureSet detect(void) {
    enum { NO_BIT = 128 };
    static const uint8_t bits[] = {
#define FEATURE(id, name, macros, needs, bit) bit,
#include "machine/aarch64_features.def" // NOLINT(readability-duplicate-include): now the bits
#undef FEATURE
    };
    const uint64_t reported[] = {getauxval(AT_HWCAP), getauxval(AT_HWCAP2), 0};
    FeatureSet found = 0;
    for (size_t i = 0; i < COUNT_OF(bits); i++)
        found |= (reported[bits[i] / 64] >> bits[i] % 64 & 1) << i;
    return found;
}
#define DETECT detect
#else
#define DETECT NULL
#endif

const FeatureTable aarch64_features = {
    .rows = rows,
    .count = COUNT_OF(rows),
    .baseline = V8_0 | A64_HAS_OUTLINE_ATOMICS,
    .required = A64_HAS_V8,
    .switches = A64_HAS_OUTLINE_ATOMICS | A64_HAS_FIXED_X18,
    .floats = A64_HAS_FP | A64_HAS_SIMD,
    .processors = architectures,
    .cores = cores,
    .unoffered = unoffered,
    .synonyms = synonyms,
    .obeyed_options = "cmodel=small branch-protection= sign-return-address= -fcf-protection=none ",
    .feature_options = "general-regs-only outline-atomics no-outline-atomics -ffixed-x18 ",
    .harmless_options = harmless_options,
    .refused_options = refused_options,
    .words = words,
    .detect = DETECT,
};
