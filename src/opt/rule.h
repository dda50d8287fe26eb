// How the patterns and results of rules.def are held: as trees in prefix order, whose nodes are
// IrOperations and the codes here.
#pragma once

#include "ir/ir.h"

typedef enum {
    // Any value; the same one each time.
    NODE_X = IR_OPERATION_COUNT,
    NODE_Y,
    NODE_Z,
    NODE_W,
    // Any integer constant.
    NODE_C,
    NODE_D,
    NODE_E,
    NODE_REAL,    // any constant of IR_F32 or IR_F64
    NODE_NUMBER,  // followed by a number
    NODE_PROMISE, // followed by notes and a tree
    NODE_ONCE,    // followed by a tree that nothing else uses
    NODE_AS,      // followed by a type and a tree; only in results
    // Any operation of a family; the same one each time.
    NODE_COMPARE,
    NODE_EQUALITY,
    NODE_SIGNED_ORDER,
    NODE_BITWISE,
    NODE_RING,
    NODE_SHIFT,
    NODE_EXTEND,
    NODE_FLOAT_ARITHMETIC,
    NODE_FLOAT_COMPARE,
    NODE_END,
    NODE_FIRST_FAMILY = NODE_COMPARE,
} RuleNode;

enum { LONGEST_PATTERN = 14 };

typedef struct {
    int16_t pattern[LONGEST_PATTERN];
    int16_t line; // in rules.def
} Rule;

typedef struct {
    uint8_t first;
    uint8_t last;
} Family;

extern const Rule opt_rules[];
extern const unsigned opt_rule_count;

// The operations that a node stands for.
Family opt_rule_family(unsigned node);
unsigned opt_operand_count(IrOperation operation);
