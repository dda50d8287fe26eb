// Which x86-64 processors have which features, and how libgcc tells a running program its own.
#include "machine/x86_64_features.h"

static const Feature rows[] = {
#define FEATURE(id, name, macro, needs, bit) {name, macro, needs},
#include "machine/x86_64_features.def"
#undef FEATURE
};

enum {
    BASELINE = X86_HAS_MMX | X86_HAS_FXSR | X86_HAS_SSE | X86_HAS_SSE2,
    CORE2 = X86_HAS_SSSE3 | X86_HAS_CX16 | X86_HAS_SAHF,
    LEVEL_2 = CORE2 | X86_HAS_SSE4_2,
    LEVEL_3 = LEVEL_2 | X86_HAS_AVX2 | X86_HAS_BMI | X86_HAS_BMI2 | X86_HAS_F16C | X86_HAS_FMA |
              X86_HAS_LZCNT | X86_HAS_MOVBE,
    SANDY_BRIDGE = LEVEL_2 | X86_HAS_PCLMUL | X86_HAS_AVX | X86_HAS_XSAVEOPT,
    HASWELL = LEVEL_3 | SANDY_BRIDGE | X86_HAS_RDRND,
    BROADWELL = HASWELL | X86_HAS_ADX | X86_HAS_RDSEED | X86_HAS_PRFCHW,
    SKYLAKE = BROADWELL | X86_HAS_AES | X86_HAS_XSAVEC,
    SILVERMONT = LEVEL_2 | X86_HAS_MOVBE | X86_HAS_PCLMUL | X86_HAS_PRFCHW | X86_HAS_RDRND,
    FAMILY_10 = X86_HAS_SSE3 | X86_HAS_ABM | X86_HAS_CX16 | X86_HAS_SAHF | X86_HAS_PRFCHW,
    BULLDOZER = FAMILY_10 | X86_HAS_AVX | X86_HAS_AES | X86_HAS_PCLMUL,
    PILEDRIVER = BULLDOZER | X86_HAS_BMI | X86_HAS_F16C | X86_HAS_FMA,
};

static const FeatureGroup processors[] = {
    {"x86-64 k8 opteron athlon64 athlon-fx ", 0},
    {"x86-64-v2 nehalem corei7 ", LEVEL_2},
    {"x86-64-v3 x86-64-v4 ", LEVEL_3},
    {"k8-sse3 opteron-sse3 athlon64-sse3 ", X86_HAS_SSE3},
    {"nocona ", X86_HAS_SSE3 | X86_HAS_CX16},
    {"core2 ", CORE2},
    {"westmere ", LEVEL_2 | X86_HAS_PCLMUL},
    {"sandybridge corei7-avx ", SANDY_BRIDGE},
    {"ivybridge core-avx-i ", SANDY_BRIDGE | X86_HAS_F16C | X86_HAS_RDRND},
    {"haswell core-avx2 ", HASWELL},
    {"broadwell ", BROADWELL},
    {"skylake skylake-avx512 cascadelake cooperlake ", SKYLAKE},
    {"cannonlake icelake-client icelake-server rocketlake tigerlake alderlake sapphirerapids ",
     SKYLAKE | X86_HAS_SHA},
    {"atom bonnell ", CORE2 | X86_HAS_MOVBE},
    {"silvermont slm ", SILVERMONT},
    {"goldmont goldmont-plus tremont ",
     SILVERMONT | X86_HAS_AES | X86_HAS_SHA | X86_HAS_RDSEED | X86_HAS_XSAVEC | X86_HAS_XSAVEOPT},
    {"amdfam10 barcelona ", FAMILY_10},
    {"btver1 ", FAMILY_10 | X86_HAS_SSSE3 | X86_HAS_XSAVE},
    {"btver2 ", BULLDOZER | X86_HAS_BMI | X86_HAS_F16C | X86_HAS_MOVBE | X86_HAS_XSAVEOPT},
    {"bdver1 ", BULLDOZER},
    {"bdver2 ", PILEDRIVER},
    {"bdver3 ", PILEDRIVER | X86_HAS_XSAVEOPT},
    {"bdver4 ", PILEDRIVER | HASWELL},
    {"znver1 znver2 znver3 ", SKYLAKE | X86_HAS_SHA | X86_HAS_ABM},
    {0},
};

static const FeatureGroup unoffered[] = {
    {"avx512f avx512bw avx512cd avx512dq avx512vl avx512er avx512pf avx512ifma avx512vbmi "
     "avx512vbmi2 avx512vnni avx512bitalg avx512vpopcntdq avx512bf16 avx512fp16 "
     "avx512vp2intersect avx5124fmaps avx5124vnniw avxvnni ",
     X86_HAS_AVX2},
    {"fma4 xop ", X86_HAS_AVX},
    {"sse4a ", X86_HAS_SSE3},
    {"xsaves ", X86_HAS_XSAVE},
    {"3dnow 3dnowa amx-bf16 amx-int8 amx-tile cldemote clflushopt clwb clzero enqcmd fsgsbase "
     "gfni hle hreset kl lwp movdir64b movdiri mwait mwaitx pconfig pku prefetchwt1 ptwrite "
     "rdpid rtm serialize sgx shstk tbm tsxldtrk uintr vaes vpclmulqdq waitpkg wbnoinvd widekl ",
     0},
    {0},
};

static const FeatureSynonym synonyms[] = {{"sse4", "sse4.2"}, {"no-sse4", "no-sse4.1"}, {0}};

// clang-format off
static const char harmless_options[] =
    "tls-dialect=gnu2 tune= omit-leaf-frame-pointer align-data= vzeroupper "
    "accumulate-outgoing-args inline-all-stringops prefer-vector-width= fpmath=sse asm=att "
    "abi=sysv tls-dialect=gnu 128bit-long-double 8bit-idiv address-mode=long align-double "
    "align-stringops avx256-split-unaligned-load avx256-split-unaligned-store branch-cost= "
    "call-ms2sysv-xlogues dispatch-scheduler fancy-math-387 function-return=keep fused-madd "
    "harden-sls=none ieee-fp incoming-stack-boundary=4 indirect-branch=keep "
    "inline-stringops-dynamically large-data-threshold=65536 memcpy-strategy= memset-strategy= "
    "move-max= prefer-avx128 preferred-stack-boundary=4 push-args recip recip= relax-cmpxchg-loop "
    "skip-rax-setup sse2avx stack-protector-guard=tls store-max= stringop-strategy= stv "
    "tune-ctrl= veclibabi= ";

static const char refused_options[] =
    "32 x32 16 no-64 no-80387 general-regs-only soft-float long-double-64 long-double-128 fpmath= "
    "asm= abi= tls-dialect= preferred-stack-boundary= indirect-branch= function-return= "
    "cmodel= 96bit-long-double address-mode= android bionic cet-switch cld fentry fentry-name= "
    "fentry-section= force-drap force-indirect-call harden-sls= iamcu incoming-stack-boundary= "
    "indirect-branch-cs-prefix indirect-branch-register instrument-return= large-data-threshold= "
    "manual-endbr musl needed no-direct-extern-access no-fp-ret-in-387 no-glibc no-hard-float "
    "no-long-double-80 no-tls-direct-seg-refs nop-mcount pc32 pc64 pc80 record-mcount "
    "record-return regparm= rtd sseregparm stack-arg-probe stack-protector-guard-offset= "
    "stack-protector-guard-reg= stack-protector-guard-symbol= stack-protector-guard= uclibc "
    "vect8-ret-in-mem ";
// clang-format on

static const ProcessorWord words[] = {
    {"__cpu_model", 0, false, "intel amd "},
    {"__cpu_model", 1, false,
     "atom=bonnell core2 corei7 amdfam10h amdfam15h silvermont=slm knl btver1 btver2 amdfam17h "
     "knm goldmont goldmont-plus tremont amdfam19h "},
    {"__cpu_model", 2, false,
     "nehalem westmere sandybridge barcelona shanghai istanbul bdver1 bdver2 bdver3 bdver4 znver1 "
     "ivybridge haswell broadwell skylake skylake-avx512 cannonlake icelake-client "
     "icelake-server znver2 cascadelake tigerlake cooperlake sapphirerapids alderlake znver3 "
     "rocketlake "},
    {"__cpu_model", 3, true,
     "cmov mmx popcnt sse sse2 sse3 ssse3 sse4.1 sse4.2 avx avx2 sse4a fma4 xop fma avx512f bmi "
     "bmi2 aes pclmul avx512vl avx512bw avx512dq avx512cd avx512er avx512pf avx512vbmi "
     "avx512ifma avx5124vnniw avx5124fmaps avx512vpopcntdq avx512vbmi2 "},
    {"__cpu_features2", 0, true,
     "gfni vpclmulqdq avx512vnni avx512bitalg avx512bf16 avx512vp2intersect 3dnow 3dnowp adx abm "
     "cldemote clflushopt clwb clzero cmpxchg16b cmpxchg8b enqcmd f16c fsgsbase fxsave hle ibt "
     "lahf_lm lm lwp lzcnt movbe movdir64b movdiri mwaitx osxsave pconfig "},
    {"__cpu_features2", 1, true,
     "pku prefetchwt1 prfchw ptwrite rdpid rdrnd rdseed rtm serialize sgx sha shstk tbm tsxldtrk "
     "vaes waitpkg wbnoinvd xsave xsavec xsaveopt xsaves amx-tile amx-int8 amx-bf16 uintr hreset "
     "kl aeskle widekl avxvnni avx512fp16 x86-64 "},
    {"__cpu_features2", 2, true, "x86-64-v2 x86-64-v3 x86-64-v4 "},
    {0},
};

#ifdef __x86_64__
#include <sys/platform/x86.h>

// glibc has asked the processor already. Only it knows whether the kernel saves the wide registers.
static FeatureSet detect(void) {
    FeatureSet found = 0;
#define FEATURE(id, name, macro, needs, bit)                                                       \
    found |= x86_cpu_active(x86_cpu_##bit) ? X86_HAS_##id : 0;
#include "machine/x86_64_features.def" // NOLINT(readability-duplicate-include): now the tests
#undef FEATURE
    return found;
}
#define DETECT detect
#else
#define DETECT NULL
#endif

const FeatureTable x86_64_features = {
    .rows = rows,
    .count = COUNT_OF(rows),
    .baseline = BASELINE,
    .required = X86_HAS_FXSR,
    .wide_vectors = X86_HAS_AVX,
    .wide_integers = X86_HAS_AVX2,
    .processors = processors,
    .unoffered = unoffered,
    .synonyms = synonyms,
    .obeyed_options =
        "ms-bitfields no-ms-bitfields red-zone no-red-zone stackrealign "
        "no-stackrealign cmodel=small cmodel=medium -fcf-protection -fcf-protection= ",
    .harmless_options = harmless_options,
    .refused_options = refused_options,
    .words = words,
    .detect = DETECT,
};
